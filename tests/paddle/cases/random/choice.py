"""Weights that leave one outcome, and what all draws share. tests/ops/random/ has more."""

import numpy as np
import paddle
import paddle.nn.functional as F
from cases._draws import MANY, has_mean, zeros_of
from oracle import DTYPE, Fn, Op, cases

REALS = ("float32", "float64")


@cases("multinomial")
def one_category(r, op):
    count, replacement = r.integer(1, 7), r.flag()
    x = np.eye(count, dtype=r.choice(*REALS))[r.ints(r.shape(0, 1), 0, count - 1)] * 3
    attrs = {"num_samples": r.integer(1, 9) if replacement else 1, "replacement": replacement}
    return Op(op, {"X": x}, attrs)


@cases("multinomial")
def every_category(r, op):
    count = r.integer(2, 5)
    x = r.floats([r.integer(1, 3), count + 2], 0.1, 3)
    for row in x:
        row[r.permutation(count + 2)[:2]] = 0

    def function(x):
        drawn = paddle.multinomial(x, count)
        return zeros_of(drawn), paddle.index_sample(x, drawn).sort(1)

    return Fn(function, x, legacy=True)


@cases("multinomial")
def frequencies(r, op):
    a, b = r.real(0.5, 2), r.real(3, 9)

    def function(x):
        drawn = paddle.multinomial(paddle.stack([x, x * 0 + b]), MANY, replacement=True)
        return has_mean(drawn, b / (a + b), 0.25)

    return Fn(function, np.array(a, "float32"), legacy=True)


@cases("multinomial")
def refused(r, op):
    x, error = r.choice(
        ([1, -1, 1], "negative or not finite"),
        ([1, np.nan, 1], "negative or not finite"),
        ([0, 1, 0], "too few weights"),
        ([1], "number of categories"),
    )
    return Op(op, {"X": np.array(x, "float32")}, {"num_samples": 2}, error=error)


@cases("sampling_id")
def with_seed(r, op):
    x = r.floats([r.integer(1, 6), r.integer(1, 5)], 0, 0.5, r.choice(*REALS))
    attrs = {"min": r.real(0, 0.3), "max": r.real(0.6, 1.5), "seed": r.integer(1, 999)}
    return Op(op, {"X": x}, attrs, pir=False)  # Paddle 3 has dropped it


@cases("randperm")
def of_one(r, op):
    return Op(op, {}, {"n": 1, "dtype": DTYPE[r.choice("int32", "int64", *REALS)]})


@cases("randperm")
def sorted_again(r, op):
    count, dtype = r.integer(20, 30), r.choice("int32", "int64", *REALS)

    def function(x):
        y = paddle.randperm(count, dtype)
        return y.sort() + x, (y != y.sort()).any()

    return Fn(function, r.tensor([], dtype), legacy=True)


@cases("class_center_sample")
def only_the_labels(r, op):
    label = r.ints([r.integer(1, 9)], 0, 11, r.choice("int32", "int64"))
    attrs = {"num_classes": 12, "num_samples": r.integer(1, len(set(label.tolist())))}
    return Op(op, {"Label": label}, attrs, ["RemappedLabel", "SampledLocalClassCenter"])


@cases("class_center_sample")
def every_class(r, op):
    classes = r.integer(6, 12)

    def function(label):
        remapped, sampled = F.class_center_sample(label, classes, classes)
        return remapped, sampled.sort(), sampled.gather(remapped)

    return Fn(function, r.ints([4], 0, classes - 1), legacy=True)
