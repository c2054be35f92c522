import numpy as np
from oracle import Fn, Op, cases
from paddle.amp import debugging


@cases("check_numerics")
def exported(r, op):
    x, odd = r.floats([2, 3], dtype=r.choice("float32", "float64")), r.choice(0, np.nan, np.inf)
    x.flat[r.choice(0, 4)] = odd
    modes = debugging.DebugMode
    mode = modes.CHECK_NAN_INF if odd else modes.CHECK_NAN_INF_AND_ABORT
    return Fn(lambda x: debugging.check_numerics(x, "add", "sum", mode), x, legacy=True)


@cases("check_numerics")
def refused(r, op):
    inputs, attrs = {"tensor": np.float32([1, np.nan])}, {"op_type": "add", "var_name": "sum"}
    return Op(op, inputs, attrs, ["stats", "values"], error="'sum' of 'add' has 1 NaN")
