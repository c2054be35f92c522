import paddle
from cases._tensors import NUMBERS, index, ints
from oracle import Fn, Op, cases


@cases("bincount")
def bincount(r, op):
    x = index(r, [r.integer(1, 9)], 6)
    weights = r.choice(None, r.floats(x.shape), r.ints(x.shape))
    return Op(op, {"X": x, "Weights": weights}, {"minlength": r.choice(0, 8)})


@cases("histogram")
def histogram(r, op):
    low, high = r.choice((0, 0), (-1, 2))
    x = r.tensor(r.shape(0, 2), r.choice(*NUMBERS))
    return Op(op, {"X": x}, {"bins": r.integer(1, 9), "min": low, "max": high})


@cases("histogram")
def weighted(r, op):
    x, limits = r.floats([r.integer(1, 4), 3]), r.choice((0.0, 0.0), (-1.5, 2.0))
    weights = r.choice(None, r.floats(x.shape, 0.1, 2))
    return Fn(paddle.histogram, x, r.integer(1, 6), *limits, weights, r.flag())


@cases("bincount")
def refused(r, op):
    x = {"X": r.floats([3])}
    return r.choice(
        Op(op, {"X": ints([1, -1])}, error="cannot count the value -1"),
        Op(op, {"X": ints([2**62], "int64")}, error="too many elements"),
        Op(op, {"X": ints([1]), "Weights": x["X"]}, error="shape of Weights"),
        Op("histogram", x, {"min": 2, "max": 1}, error="cannot make bins"),
    )
