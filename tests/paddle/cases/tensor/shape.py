import paddle
from cases._tensors import data
from oracle import Fn, Op, cases


@cases("shape", "size", "is_empty")
def describe(r, op):
    shape = r.choice([], r.shape(1, 3), [2, 0])
    return Op(op, {"X" if op == "is_empty" else "Input": data(r, shape)})


@cases("shape")
def exported(r, op):
    x = r.floats(r.shape(3, 3, 3))
    return Fn(
        lambda x: (paddle.shape(x), x.numel(), paddle.is_empty(x), x.clone()), x, dynamic=True
    )
