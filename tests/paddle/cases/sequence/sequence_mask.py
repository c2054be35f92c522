import numpy as np
import paddle
from oracle import DTYPE, Fn, Op, cases


@cases("sequence_mask")
def mask(r, op):
    x = r.ints(r.shape(1, 2), 1, 4, r.choice("int64", "int32"))
    dtype = r.choice("int64", "float32", "bool")
    inputs = {"X": x, "MaxLenTensor": r.choice(None, np.int32([2]))}
    return Op(op, inputs, {"maxlen": r.choice(-1, 3, 6), "out_dtype": DTYPE[dtype]}, outputs=["Y"])


@cases("sequence_mask")
def exported_mask(r, op):
    maxlen, dtype = r.choice(None, 5), r.choice("int64", "float32")
    return Fn(lambda x: paddle.nn.functional.sequence_mask(x, maxlen, dtype), r.ints([3], 1, 4))
