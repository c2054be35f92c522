import numpy as np
import paddle
from oracle import COMPLEXES, NARROW_INTEGERS, Fn, Op, cases

COMPARISONS = ("equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal")
LOGICAL = ("logical_and", "logical_or", "logical_xor")
BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor")


def pair(r, dtype):
    """Two tensors that broadcast, with values few enough to tie."""
    shape = r.shape()
    return [r.ints(r.broadcast_from(shape), -2, 2).astype(dtype) for _ in range(2)]


def with_specials(r):
    x = r.floats(r.shape(1))
    x[x > 1], x[x < -1.5], x[abs(x) < 0.3] = np.nan, -np.inf, np.inf
    return x


@cases(*COMPARISONS, *LOGICAL)
def one_op(r, op):
    x, y = pair(r, r.choice("float32", "float64", "int32", "int64", "bool"))
    return Op(op, {"X": x, "Y": y})


@cases(*COMPARISONS)
def not_finite(r, op):
    values = np.array([np.nan, np.inf, -np.inf, 0, 1e-9, 1], "float32")
    # Paddle 3 says that an infinity differs from itself, unlike Paddle 2.6 and IEEE 754.
    return Op(op, {"X": values[:, None], "Y": values}, pir=op not in ("equal", "not_equal"))


@cases(*BITWISE)
def bitwise(r, op):
    x, y = pair(r, r.choice("int32", "int64", "uint8", "bool"))
    return Op(op, {"X": x, "Y": y})


@cases(*COMPARISONS, *LOGICAL, *BITWISE)
def exported(r, op):
    return Fn(getattr(paddle, op), *pair(r, "int64"))


@cases("logical_not", "bitwise_not")
def negation(r, op):
    x = r.tensor(r.shape(), r.choice("bool", "int32", "int64"))
    return r.choice(Op(op, {"X": x}), Fn(getattr(paddle, op), x))


@cases("bitwise_left_shift", "bitwise_right_shift")
def shift(r, op):
    shape, dtype = r.shape(), r.choice("int32", "int64")
    x, y = r.ints(shape, -99, 99, dtype), r.ints(shape, 0, 9, dtype)
    return Fn(lambda *args: getattr(paddle, op)(*args), x, y, r.flag())


@cases("isnan_v2", "isinf_v2", "isfinite_v2")
def classify(r, op):
    x = with_specials(r)
    return r.choice(Op(op, {"X": x}), Fn(getattr(paddle, op.removesuffix("_v2")), x))


@cases("isclose", "allclose")
def close(r, op):
    x = r.floats(r.shape(1, 2))
    y = x + r.floats(x.shape, -0.1, 0.1)
    x[x > 1.5], y[y > 1.5] = np.nan, np.nan
    rtol, atol = r.real(0, 0.1), r.real(0, 0.1) + 0.0005
    return Fn(getattr(paddle, op), x, y, rtol, atol, r.flag(), legacy=True)


@cases("equal_all")
def equal_all(r, op):
    x = r.tensor(r.shape(1), r.choice("float32", "int64"))
    y = r.choice(x, r.tensor(x.shape, x.dtype.name), np.concatenate([x, x]))
    return r.choice(Op(op, {"X": x, "Y": y}), Fn(paddle.equal_all, x, y))


@cases("where")
def where(r, op):
    shape, dtype = r.shape(empty=True), r.choice("float32", "int64")
    inputs = {"Condition": r.bools(shape), "X": r.tensor(shape, dtype), "Y": r.tensor(shape, dtype)}
    return Op(op, inputs)


@cases("where")
def where_exported(r, op):
    shape = r.shape()
    return Fn(paddle.where, r.bools(shape), r.floats(shape), r.floats(shape))


ORDERINGS = "equal", "not_equal", "less_than", "less_equal", "greater_than", "greater_equal"
ODD_COMPLEXES = np.array(
    [0, 1j, 1, 1 + 1j, 1 - 1j, complex(np.nan, 1), complex(0, np.nan), complex(1, np.inf)]
)


@cases(*ORDERINGS, "logical_and", "logical_or", "logical_xor")
def pairs_of_complexes(r, op):
    x = ODD_COMPLEXES.astype(r.choice(*COMPLEXES))
    return Fn(getattr(paddle, op), x.reshape(-1, 1), x)


@cases("isnan_v2", "isinf_v2", "isfinite_v2", "logical_not")
def of_complexes(r, op):
    return Fn(getattr(paddle, op.removesuffix("_v2")), ODD_COMPLEXES.astype(r.choice(*COMPLEXES)))


@cases("isclose")
def close_complexes(r, op):
    x = r.tensor([8], r.choice(*COMPLEXES))
    return Fn(paddle.isclose, x, x + r.floats([8], -0.5, 0.5, x.dtype.name), 0.1, 0.2, legacy=True)


@cases("where")
def between_complexes(r, op):
    return Fn(paddle.where, r.bools([2, 3]), *r.tensor([2, 2, 3], r.choice(*COMPLEXES)))


@cases(*ORDERINGS, "bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not", "isinf_v2")
def of_narrow_integers(r, op):
    x = r.extremes([4], r.choice("int8", "int16"))
    operands = [x] if op in ("bitwise_not", "isinf_v2") else [x.reshape(-1, 1), x]
    return Fn(getattr(paddle, op.removesuffix("_v2")), *operands)


@cases("bitwise_left_shift", "bitwise_right_shift")
def narrow_shifts(r, op):
    dtype = r.choice(*NARROW_INTEGERS)
    x, counts = r.extremes([8], dtype), r.ints([8], 0, np.iinfo(dtype).bits + 1, dtype)
    return Fn(lambda *arguments: getattr(paddle, op)(*arguments), x, counts, r.flag())
