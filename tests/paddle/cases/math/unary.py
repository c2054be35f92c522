import numpy as np
import paddle
from oracle import COMPLEXES, NARROW_INTEGERS, Fn, Op, cases

WIDE, POSITIVE, UNIT = (-4, 4), (0.01, 9), (-0.999, 0.999)
DOMAINS = {
    **dict.fromkeys(["abs", "sign", "floor", "ceil", "trunc", "square", "exp", "expm1"], WIDE),
    **dict.fromkeys(["sin", "cos", "atan", "sinh", "cosh", "asinh", "erf"], WIDE),
    **dict.fromkeys(["reciprocal", "sqrt", "rsqrt", "log", "log2", "log10", "log1p"], POSITIVE),
    **dict.fromkeys(["tan", "asin", "acos", "atanh", "erfinv"], UNIT),
    "acosh": (1, 9),
    "lgamma": POSITIVE,
    "digamma": (-3, 9),
}
NUMBERS = ("float32", "float64", "int32", "int64")


@cases(*DOMAINS)
def one_op(r, op):
    x = r.floats(r.shape(empty=True), *DOMAINS[op], r.choice("float32", "float64"))
    return Op(op, {"X": x})


@cases(*DOMAINS)
def exported(r, op):
    return Fn(getattr(paddle, op), r.floats(r.shape(), *DOMAINS[op]))


@cases("abs", "sign", "floor", "ceil", "trunc", "square", "exp", "log", "round")
def integers(r, op):
    return Fn(getattr(paddle, op), r.ints(r.shape(), 1 if op == "log" else -9))


@cases("sqrt", "log", "erfinv", "sign", "relu", "sigmoid", "tanh")
def special_values(r, op):
    x = np.array([0, 1, -1, np.inf, -np.inf, 200, -200], "float32")
    return Op(op, {"X": x[:3] if op == "erfinv" else x})


@cases("abs")
def extremes(r, op):
    limits = np.iinfo(r.choice("int32", "int64"))
    return Op(op, {"X": np.array([limits.min, limits.min + 1, limits.max], limits.dtype)})


@cases("round")
def halves(r, op):
    x = r.ints(r.shape(1), -20, 20, "float32") / 4
    return r.choice(Op(op, {"X": x}), Fn(paddle.round, x))


@cases("round", "lgamma")
def other_names(r, op):
    x = r.ints(r.shape(1), 1, 20, "float32") / 4
    return Fn(lambda x: paddle._C_ops.rint(x) if op == "round" else paddle.gammaln(x), x)


@cases("round")
def decimals(r, op):
    return Fn(paddle.round, r.floats(r.shape(), -99, 99), r.choice(-1, 1, 2))


@cases("pow")
def power(r, op):
    dtype = r.choice(*NUMBERS)
    factor = r.choice(2.0, 3.0, 0.0) if "int" in dtype else r.choice(2.0, r.real(-2, 3))
    x = r.tensor(r.shape(), dtype)
    return r.choice(
        Op(op, {"X": x}, {"factor": factor}),
        Op(op, {"X": x, "FactorTensor": np.array([factor], "float32")}),
        Fn(paddle.pow, x, factor),
    )


@cases("logit")
def logit(r, op):
    return Fn(paddle.logit, r.floats(r.shape(), -0.2, 1.2), r.choice(None, 0.1), legacy=True)


@cases("clip")
def clip(r, op):
    dtype = r.choice(*NUMBERS)
    x, low, high = r.tensor(r.shape(empty=True), dtype), r.real(-3, 0), r.real(0, 3)
    bounds = {"Min": np.array([low]).astype(dtype), "Max": np.array([high]).astype(dtype)}
    if r.flag():
        return Op(op, {"X": x, **bounds}, {"min": 0.0, "max": 0.0})
    return Op(op, {"X": x}, {"min": low, "max": high})


@cases("clip")
def clip_exported(r, op):
    low, high = r.choice((-1, 1), (None, 1), (0, None))
    return Fn(paddle.clip, r.tensor(r.shape(), r.choice(*NUMBERS)), low, high, legacy=True)


@cases("clip")
def clip_refused(r, op):
    return Op(op, {"X": r.floats([2])}, {"min": 1.0, "max": 0.0}, error="min: got 1")


@cases("increment")
def increment(r, op):
    x, step = r.tensor([1], r.choice(*NUMBERS)), float(r.integer(-3, 3))
    return r.choice(
        Op(op, {"X": x}, {"step": step}), Fn(lambda x: paddle.increment(x + 1, step), x)
    )


@cases("clip", "scale", "pow")
def large_integers(r, op):
    x = r.ints([3], 2**24, 2**26) * 2 + 1
    function = {"clip": lambda x: x.clip(0, 2**26 + 1), "scale": lambda x: x - 1, "pow": paddle.pow}
    return Fn(function[op], x, *[2] * (op == "pow"))


@cases("abs")
def magnitude(r, op):
    x = r.tensor(r.shape(empty=True), r.choice(*COMPLEXES)) * r.choice(1, 1e30)
    return Op(op, {"X": np.asarray(x)})


OF_COMPLEXES = [
    *("sign", "round", "square", "reciprocal", "sqrt", "exp", "expm1"),
    *("log", "log2", "log10", "log1p", "sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "asinh", "acosh", "atanh"),
]


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(getattr(paddle, op), r.tensor([2, 3], r.choice(*COMPLEXES)))


@cases("sign", "sqrt", "exp", "log")
def on_the_axes(r, op):
    x = np.array([0, 4, -4, complex(-4, -0.0), 2j, -2j], "complex64")
    return Fn(getattr(paddle, op), x)


@cases("pow")
def power_of_complexes(r, op):
    return Fn(paddle.pow, r.tensor([2, 3], r.choice(*COMPLEXES)), r.real(-2, 3))


@cases("sign", "floor", "ceil")
def of_narrow_integers(r, op):
    x = r.extremes([6], r.choice(*NARROW_INTEGERS))
    return Fn(lambda x: getattr(paddle._C_ops, op)(x), x)


@cases("clip")
def complex_bound(r, op):
    inputs = {"X": r.floats([2]), "Min": np.array([1 + 2j], "complex64")}
    return Op(op, inputs, {"min": 0.0, "max": 9.0}, error="1+2j")
