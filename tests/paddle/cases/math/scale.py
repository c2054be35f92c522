import paddle
from cases.math.unary import NUMBERS
from oracle import Fn, Op, cases


@cases("scale")
def scale(r, op):
    x = r.tensor(r.shape(empty=True), r.choice(*NUMBERS))
    attrs = {"scale": r.real(-3, 3), "bias": r.real(-3, 3), "bias_after_scale": r.flag()}
    return Op(op, {"X": x, "ScaleTensor": r.choice(None, r.floats([1], -3, 3))}, attrs)


@cases("scale")
def scale_exported(r, op):
    x = r.tensor(r.shape(), r.choice(*NUMBERS, "uint8"))
    return Fn(paddle.scale, x, r.real(0, 3), r.real(0, 3), r.flag())
