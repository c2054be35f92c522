import math

import numpy as np
import paddle
from oracle import Fn, Op, cases

REALS = ("float32", "float64")


@cases("i0", "i1", "i0e", "i1e")
def bessel(r, op):
    largest = r.choice(3, 30, 80)
    x = r.floats(r.shape(0, 2), -largest, largest, r.choice(*REALS))
    return Op(op, {"x": x}, outputs=["out"])


@cases("polygamma")
def derivatives(r, op):
    x = r.floats(r.shape(0, 2), *r.choice((0.1, 3), (3, 50), (-6, 0)), r.choice(*REALS))
    if x.dtype == "float32":  # in which Paddle's terms cancel badly near the roots left of zero
        x = np.where(x < 0, np.floor(x) + np.float32(0.25), x)
    return Op(op, {"x": x}, {"n": r.choice(1, 2, 3, 8)}, ["out"])


@cases("polygamma")
def poles_and_far_left(r, op):
    # Paddle would add a term for each integer between x and 0.
    x = np.float64([0, -3, -1e15 - 0.5])
    return Op(op, {"x": x}, {"n": 1}, expect={"out": np.float64([np.inf, np.inf, np.pi**2])})


@cases("gammaincc")
def incomplete_gamma(r, op):
    dtype, largest = r.choice(("float32", 2), ("float32", 12), ("float64", 3), ("float64", 300))
    x = r.floats(r.shape(1, 2), 0, largest, dtype)
    y = np.asarray(x * r.floats(x.shape, 0.7, 1.3, dtype) + r.floats(x.shape, 0, 2, dtype)).round(3)
    return Fn(r.choice(lambda *a: paddle.gammaincc(*a), lambda *a: paddle.gammainc(*a)), x, y)


@cases("gammaincc")
def extreme_gamma(r, op):
    # At its mean, a gamma distribution of a large shape has 1/2 - 1/(3 sqrt(2 pi a)) left.
    large = [9e5, 2e6, 1e18]
    x, y = np.float64([*large, 2, 2, 1]), np.float64([*large, 0, np.inf, 3])
    shares = [0.5 - 1 / (3 * math.sqrt(2 * math.pi * a)) for a in large] + [1, 0, math.exp(-3)]
    return Op(op, {"x": x, "y": y}, expect={"out": np.float64(shares)})


@cases("nextafter")
def neighbours(r, op):
    dtype, shape = r.choice(*REALS), r.shape(1, 2)
    x, y = r.floats(shape, dtype=dtype), r.floats(shape, dtype=dtype)
    y.flat[0] = x.flat[0]
    # The step is magnified, or the comparison could not see it.
    steps = 1 / float(np.finfo(dtype).eps)
    return Fn(lambda x, y: (paddle.nextafter(x, y) - x) * steps, x, y, legacy=True)
