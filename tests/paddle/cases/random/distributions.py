"""Parameters that leave one outcome, and what all draws share. tests/ops/random/ has more."""

import numpy as np
import paddle
import paddle.nn.functional as F
from cases._draws import has_mean, many, zeros_of
from oracle import Fn, Op, cases

REALS = ("float32", "float64")


@cases("bernoulli")
def certain(r, op):
    return Op(op, {"X": r.ints(r.shape(), 0, 1, r.choice(*REALS))})


@cases("bernoulli")
def refused(r, op):
    x = np.array([0.5, r.choice(-0.1, 1.1, np.nan)], "float32")
    return Op(op, {"X": x}, error="outside [0, 1]")


@cases("poisson")
def no_events(r, op):
    return Op(op, {"X": r.ints(r.shape(), -1, 0, r.choice(*REALS))})


@cases("binomial")
def certain_trials(r, op):
    shape, dtype = r.shape(), r.choice(*REALS)
    count, prob = r.floats(shape, -9, 99, dtype), r.ints(shape, 0, 1, dtype)
    return Fn(lambda count, prob: paddle.binomial(count, prob), count, prob)


@cases("bernoulli", "poisson", "standard_gamma", "binomial")
def moments(r, op):
    trials = r.integer(3, 300) if op == "binomial" else 1
    is_chance = op in ("bernoulli", "binomial")
    x = r.real(0.2, 0.8) * (1 if is_chance else r.choice(1, 10, 1000))
    mean, variance = (trials * x, trials * x * (1 - x)) if is_chance else (x, x)

    def function(x):
        counts = [paddle.full_like(many(x), trials)] if op == "binomial" else []
        y = getattr(paddle, op)(*counts, many(x))
        return zeros_of(y[:2]), (y >= 0).all(), has_mean(y, mean, variance)

    return Fn(function, np.array(x, r.choice(*REALS)), legacy=op in ("bernoulli", "poisson"))


@cases("dirichlet")
def one_share(r, op):
    return Op(op, {"Alpha": r.floats([*r.shape(0, 2), 1], 0.2, 9, r.choice(*REALS))})


@cases("dirichlet")
def shares(r, op):
    def function(alpha):
        y = paddle.distribution.Dirichlet(alpha).sample([2])
        return zeros_of(y), (y.sum(-1) * 1000).round(), y >= 0

    return Fn(function, r.floats(r.shape(1, 2), 0.3, 9, r.choice(*REALS)), legacy=True)


@cases("dirichlet")
def beta(r, op):
    a, b = r.real(0.3, 2), r.real(3, 9)

    def function(x, y):
        z = paddle.distribution.Beta(many(x), many(y)).sample()
        return has_mean(z, a / (a + b), a * b / (a + b) ** 2 / (a + b + 1))

    return Fn(function, np.array(a, "float32"), np.array(b, "float32"), legacy=True)


@cases("gumbel_softmax")
def far_apart(r, op):
    """No noise closes these gaps."""
    shape = r.shape(max_rank=3)
    x = r.distinct(shape, "int64").astype(r.choice(*REALS)) * 100
    attrs = {"temperature": r.real(0.1, 2), "hard": r.flag(), "axis": r.axis(len(shape))}
    return Op(op, {"X": np.asarray(x)}, attrs)


@cases("gumbel_softmax")
def two_classes(r, op):
    gap, temperature = r.real(-1, 1), r.real(2, 5)
    chance = float(1 / (1 + np.exp(-gap)))

    def function(x):
        logits = paddle.stack([many(x), many(x * 0)])
        hard = F.gumbel_softmax(logits, temperature, hard=True, axis=0)
        soft = F.gumbel_softmax(logits, temperature, axis=0)
        # The difference of two Gumbel numbers is logistic, with a variance of pi squared over 3.
        noise = (soft[0] / soft[1]).log() * temperature - gap
        spread = has_mean(noise.square(), np.pi**2 / 3, 35)
        return has_mean(hard[0], chance, 0.25), spread, soft[:, :3].sum(0)

    return Fn(function, np.array(gap, "float32"), legacy=True)
