from cases._sequences import sequences
from oracle import Op, cases


def steps(r, width, dtype="float32"):
    if r.flag():
        return r.floats([r.integer(1, 2), r.integer(2, 4), width], dtype=dtype)
    return sequences(r, width, dtype=dtype)


@cases("row_conv")
def row_conv(r, op):
    width = r.integer(1, 3)
    return Op(op, {"X": steps(r, width), "Filter": r.floats([r.choice(1, 2, 5), width])})


@cases("add_position_encoding")
def position_encoding(r, op):
    x = steps(r, r.choice(2, 6), r.choice("float32", "float64"))
    return Op(op, {"X": x}, {"alpha": r.real(0.5, 2), "beta": r.real(0.5, 2)})
