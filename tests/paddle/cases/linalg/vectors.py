import numpy as np
import paddle
from oracle import Fn, Op, cases


@cases("cross")
def cross(r, op):
    shape = r.shape(1, 3, 3)
    axis = r.axis(len(shape))
    shape[axis] = 3
    dtype = r.choice("float32", "complex64")
    x, y = r.tensor(shape, dtype), r.tensor(shape, dtype)
    return Fn(paddle.cross, x, y, r.choice(axis, 9), legacy=dtype == "float32")


@cases("cos_sim")
def cos_sim(r, op):
    x = r.floats([3, 4])
    y = r.floats([r.choice(1, 3), 4])
    lengths = np.linalg.norm(x, axis=1) * np.linalg.norm(y, axis=1)
    return Op(op, {"X": x, "Y": y}, expect={"Out": ((x * y).sum(1) / lengths)[:, None]})
