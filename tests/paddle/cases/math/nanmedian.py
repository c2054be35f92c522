import numpy as np
import paddle
from cases._tensors import NUMBERS
from oracle import Fn, Op, cases


def with_gaps(r, shape, dtype):
    x = r.distinct(shape, dtype)
    if "float" not in dtype:
        return x - x.size // 2
    return np.where(r.ints(shape, 0, 2) == 0, np.nan, x).astype(dtype)


@cases("nanmedian")
def middle(r, op):
    x = with_gaps(r, r.shape(1, 3), r.choice(*NUMBERS))
    attrs = {"axis": r.choice([], r.axes(x.ndim)), "keepdim": r.flag()}
    return Op(op, {"X": x}, attrs, pir=False)


@cases("nanmedian")
def exported(r, op):
    x = with_gaps(r, [3, 4], r.choice("float32", "int64"))
    if x.dtype == "float32" and r.flag():
        x[1] = x[:, 2] = np.nan
    axis, mode = r.choice(None, 0, -1, [0, 1]), r.choice("avg", "min")
    return Fn(paddle.nanmedian, x, axis, r.flag(), mode)


@cases("nanmedian")
def ties(r, op):
    x = r.ints([3, r.choice(4, 9, 40)], 0, 3, "float32")
    if r.flag():
        x[x == 3] = np.nan
    return Fn(paddle.nanmedian, x, 1, False, "min")
