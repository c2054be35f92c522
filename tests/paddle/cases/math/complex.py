import numpy as np
import paddle
from oracle import COMPLEXES, Fn, Op, cases


@cases("real", "imag", "conj", "angle", "as_real")
def of_complex(r, op):
    x = r.tensor(r.shape(empty=True), r.choice(*COMPLEXES))
    return r.choice(Op(op, {"X": x}), Fn(getattr(paddle, op), x))


@cases("conj", "angle")
def of_reals(r, op):
    return Op(op, {"X": r.tensor(r.shape(), r.choice("float32", "float64"))})


@cases("angle")
def special_values(r, op):
    reals = np.array([0, -0.0, -1, np.inf, -np.inf, np.nan], "float32")
    axes = np.array([0, 1, 1j, -1j, complex(-1, 0), complex(-1, -0.0)], "complex64")
    return Fn(paddle.angle, r.choice(reals, axes), legacy=True)


@cases("complex")
def from_parts(r, op):
    shape, dtype = r.shape(), r.choice("float32", "float64")
    x, y = (r.tensor(r.broadcast_from(shape), dtype) for _ in range(2))
    return r.choice(Op(op, {"X": x, "Y": y}), Fn(paddle.complex, x, y))


@cases("as_complex")
def from_pairs(r, op):
    x = r.tensor([*r.shape(1, 3), 2], r.choice("float32", "float64"))
    return r.choice(Op(op, {"X": x}), Fn(paddle.as_complex, x))


@cases("as_complex")
def from_an_odd_offset(r, op):
    return Fn(lambda x: paddle.as_complex(x[1:].reshape([2, 2, 2])).T, r.floats([9]))


@cases("as_complex")
def refused(r, op):
    return r.choice(
        Op(op, {"X": r.floats([2, 3])}, error="must have size 2"),
        Op(op, {"X": r.ints([3, 2])}, error="float32 or float64, not int64"),
    )
