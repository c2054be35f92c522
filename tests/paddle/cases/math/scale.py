import numpy as np
import paddle
from cases.math.unary import NUMBERS
from oracle import COMPLEXES, Fn, Op, cases


@cases("scale")
def scale(r, op):
    x = r.tensor(r.shape(empty=True), r.choice(*NUMBERS))
    attrs = {"scale": r.real(-3, 3), "bias": r.real(-3, 3), "bias_after_scale": r.flag()}
    return Op(op, {"X": x, "ScaleTensor": r.choice(None, r.floats([1], -3, 3))}, attrs)


@cases("scale")
def scale_exported(r, op):
    x = r.tensor(r.shape(), r.choice(*NUMBERS, "uint8"))
    return Fn(paddle.scale, x, r.real(0, 3), r.real(0, 3), r.flag())


@cases("scale")
def of_complexes(r, op):
    x = r.tensor(r.shape(1, 2), r.choice(*COMPLEXES))
    attrs = {"scale": r.real(-3, 3), "bias": r.real(-3, 3), "bias_after_scale": r.flag()}
    return Op(op, {"X": x, "ScaleTensor": r.choice(None, r.tensor([1], x.dtype.name))}, attrs)


@cases("scale")
def of_narrow_integers(r, op):
    x = r.extremes([6], r.choice("int8", "int16"))
    return Op(op, {"X": x}, {"scale": r.real(-9, 9), "bias": r.real(-9, 9)})


@cases("scale")
def of_truths(r, op):
    return Fn(paddle.scale, r.bools([6]), r.choice(0.0, 0.5), r.choice(0.0, -1.0))


@cases("scale")
def real_by_complex(r, op):
    inputs = {"X": r.floats([2]), "ScaleTensor": np.array([1j], "complex64")}
    return Op(op, inputs, error="only a complex X takes a complex scale")
