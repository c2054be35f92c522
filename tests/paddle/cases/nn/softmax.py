import numpy as np
import paddle.nn.functional as F
from oracle import Fn, Op, cases


@cases("softmax", "log_softmax")
def softmax(r, op):
    x = r.floats(r.shape(empty=True), -20, 20, r.choice("float32", "float64"))
    axis = r.axis(x.ndim)
    return r.choice(Op(op, {"X": x}, {"axis": axis}), Fn(getattr(F, op), x, axis))


@cases("softmax")
def masked_softmax(r, op):
    x = r.floats([2, 3], 100, 200)
    x[:, r.integer(0, 2)] = -np.inf
    return Op(op, {"X": x})
