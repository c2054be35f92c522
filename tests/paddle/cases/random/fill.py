"""With a seed, Scull draws Paddle's very numbers. tests/ops/random/ has the finer statistics."""

import numpy as np
import paddle
from cases._draws import MANY, has_mean, many, zeros_of
from oracle import COMPLEXES, DTYPE, Fn, Op, cases
from paddle.tensor import random

REALS = ("float32", "float64")


def seeded(r, op):
    seed = r.choice(1, -1) * r.integer(1, 10**9)
    if "uniform" in op:
        return {"min": r.real(-3, 0), "max": r.real(0.1, 3), "seed": seed}
    return {"mean": r.real(-1, 1), "std": r.real(0.5, 2), "seed": seed}


def given_shape(r, shape):
    """Inputs and attributes, in one of the three ways."""
    way = r.choice("attribute", "tensor", "list") if shape else "attribute"
    if way == "tensor":
        return {"ShapeTensor": np.array(shape, "int32")}, {"shape": []}
    if way == "list":
        return {"ShapeTensorList": [np.array([n], "int32") for n in shape]}, {"shape": []}
    return {}, {"shape": shape}


@cases("uniform_random", "gaussian_random")
def with_seed(r, op):
    inputs, attrs = given_shape(r, r.shape(max_rank=3))
    return Op(op, inputs, attrs | seeded(r, op) | {"dtype": DTYPE[r.choice(*REALS)]})


@cases("uniform_random")
def with_diagonal(r, op):
    side = r.integer(2, 5)
    attrs = {"shape": [side, side], "diag_num": r.integer(1, side), "diag_step": side}
    # Paddle 3 has dropped the diagonal.
    return Op(op, {}, attrs | seeded(r, op) | {"diag_val": r.real(4, 5), "dtype": 5}, pir=False)


@cases("truncated_gaussian_random")
def truncated(r, op):
    attrs = seeded(r, op) | {"shape": r.shape(1, 3), "dtype": DTYPE[r.choice(*REALS)]}
    return Op(op, {}, attrs)


def batch_case(r):
    shape, x = r.shape(1, 3), r.floats(r.shape(1, 3))
    axes = {
        "input_dim_idx": r.integer(0, x.ndim - 1),
        "output_dim_idx": r.integer(0, len(shape) - 1),
    }
    return x, axes | {"shape": shape}


@cases("uniform_random_batch_size_like")
def of_batch_size(r, op):
    x, attrs = batch_case(r)
    return Op(op, {"Input": x}, attrs | seeded(r, op) | {"dtype": DTYPE[r.choice(*REALS)]})


@cases("gaussian_random_batch_size_like")
def of_batch_size_in_paddle_1(r, op):
    """Neither Paddle has it any longer. With no deviation it gives its mean."""
    x, attrs = batch_case(r)
    mean, shape = r.real(-2, 2), list(attrs["shape"])
    shape[attrs["output_dim_idx"]] = x.shape[attrs["input_dim_idx"]]
    attrs |= {"mean": mean, "std": 0.0}
    return Op(op, {"Input": x}, attrs, expect={"Out": np.full(shape, mean, "float32")})


@cases("uniform_random_inplace", "gaussian_inplace")
def in_place(r, op):
    x = r.floats(r.shape(max_rank=3), dtype=r.choice(*REALS))
    source, target = ("x", "out") if op == "gaussian_inplace" else ("X", "Out")
    return Op(op, {source: x}, seeded(r, op), [target], inplace={target: source})


@cases("uniform_random", "gaussian_random")
def exported_with_seed(r, op):
    dtype = r.choice(*REALS, "float16", *COMPLEXES)
    draw = paddle.uniform if op == "uniform_random" else random.gaussian
    attrs = seeded(r, op)
    return Fn(
        lambda x: draw(paddle.shape(x), dtype=dtype, **attrs),
        r.floats(r.shape(1, 3)),
        dynamic=True,
        legacy=dtype in REALS,
    )


@cases("uniform_random")
def spread(r, op):
    low, width, dtype = r.real(-3, 3), r.real(0.5, 4), r.choice(*REALS)

    def function(x):
        y = paddle.uniform([MANY], dtype, low, low + width)
        inside = ((y > low - 1e-6) & (y < low + width + 1e-6)).all()
        centred = has_mean(y, low + width / 2, width**2 / 12)
        return zeros_of(paddle.rand(paddle.shape(x))), inside, centred

    return Fn(function, r.floats(r.shape(1, 2)), legacy=True)


@cases("gaussian_random")
def bell(r, op):
    mean, std = r.real(-3, 3), r.real(0.3, 4)

    def function(x):
        y = paddle.normal(mean, std, [MANY])
        moments = has_mean(y, mean, std**2), has_mean((y - mean).square(), std**2, 2 * std**4)
        return zeros_of(paddle.randn(paddle.shape(x))), *moments

    return Fn(function, r.floats(r.shape(1, 2)), legacy=True)


@cases("exponential")
def waiting(r, op):
    rate = r.real(2, 9)

    def function(x):
        y = many(x).exponential_(rate)
        return zeros_of(y[:2]), (y > 0).all(), has_mean(y, 1 / rate, rate**-2)

    return Fn(function, r.floats([], dtype=r.choice(*REALS)), legacy=True)


@cases("randint")
def one_integer(r, op):
    inputs, attrs = given_shape(r, r.shape(max_rank=3))
    low, dtype = r.integer(-9, 9), DTYPE[r.choice("int32", "int64")]
    return Op(op, inputs, attrs | {"low": low, "high": low + 1, "dtype": dtype})


@cases("randint", "random")
def integers(r, op):
    low, count = r.integer(-9, 9), r.integer(2, 9)
    dtype = r.choice("int32", "int64", *REALS)

    def function(x):
        if op == "random":
            y = many(x).random_(low, low + count)
        else:
            y = paddle.randint_like(many(x), low, low + count)
        return y.min(), y.max(), has_mean(y, low + (count - 1) / 2, count**2 / 12)

    return Fn(function, r.tensor([], dtype), legacy=op == "randint")


@cases("randint", "uniform_random")
def refused(r, op):
    if op == "randint":
        return Op(op, {}, {"shape": [2], "low": 3, "high": 3}, error="'low': got 3")
    return Op(op, {}, {"shape": [2, 2], "diag_num": 3, "diag_step": 2}, error="diagonal's end")
