from oracle import Op, cases


@cases("polygon_box_transform")
def corners(r, op):
    shape = [r.choice(1, 2), r.choice(2, 4), 2, 3]
    x = r.floats(shape, dtype=r.choice("float32", "float64"))
    return Op(op, {"Input": x}, outputs=["Output"], pir=False)
