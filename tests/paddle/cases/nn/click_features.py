from oracle import Lod, Op, cases


@cases("data_norm")
def data_norm(r, op):
    dtype, affine = r.choice("float32", "float64"), r.flag()
    x = r.floats([3, 4], dtype=dtype)
    x[0, 0] = x[1, 1] = x[2, 2] = 0
    inputs = {"X": r.choice(x, Lod(x, [[0, 1, 3]]))}
    for slot in ("BatchSize", "BatchSum", "BatchSquareSum", *["scale_w", "bias"] * affine):
        inputs[slot] = r.floats([4], 0.5, 3, dtype)
    attrs = {"slot_dim": r.choice(-1, 2), "enable_scale_and_shift": affine}
    return Op(op, inputs, attrs, outputs=["Y", "Means", "Scales"], pir=False)


@cases("cvm")
def cvm(r, op):
    x = r.floats([3, r.integer(3, 4)], 0, 9, r.choice("float32", "float64"))
    inputs = {"X": r.choice(x, Lod(x, [[0, 1, 3]])), "CVM": x[:, :2]}
    return Op(op, inputs, {"use_cvm": r.flag()}, outputs=["Y"])
