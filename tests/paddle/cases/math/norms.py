import numpy as np
from oracle import Op, cases


@cases("renorm")
def slices(r, op):
    x = r.floats(r.shape(1, 3), dtype=r.choice("float32", "float64"))
    attrs = {"p": r.choice(0.5, 1.0, 2.0, 3.0), "axis": r.integer(0, x.ndim - 1)}
    return Op(op, {"X": x}, attrs | {"max_norm": r.real(0.5, 3)})


@cases("clip_by_norm")
def clipped(r, op):
    x = r.floats(r.shape(1, 3))
    return Op(op, {"X": x}, {"max_norm": float(np.linalg.norm(x)) * r.choice(0.5, 1.1)})


@cases("squared_l2_norm", "l1_norm")
def whole(r, op):
    return Op(op, {"X": r.floats(r.shape(1, 3))})
