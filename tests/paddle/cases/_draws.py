"""For cases of random ops, whose programs return only what every draw has in common."""

import numpy as np
import paddle

MANY = 2000
# A right sampler fails a check of this many standard errors less than once in a billion times.
ERRORS = 7


def many(x):
    """A scalar, many times."""
    return paddle.zeros([MANY], x.dtype) + x


def zeros_of(y):
    """Zeros of its shape and dtype, or NaN where it is not finite."""
    return y - y


def has_mean(y, mean, variance):
    error = paddle.abs(y.astype("float64").mean() - mean)
    return error < ERRORS * float(np.sqrt(variance / MANY))
