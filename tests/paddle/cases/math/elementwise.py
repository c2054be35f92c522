import numpy as np
import paddle
from oracle import COMPLEXES, NARROW_INTEGERS, Fn, Op, cases

NUMBERS = ("float32", "float64", "int32", "int64")
FUNCTIONS = {
    "elementwise_add": "add",
    "elementwise_sub": "subtract",
    "elementwise_mul": "multiply",
    "elementwise_div": "divide",
    "elementwise_mod": "remainder",
    "elementwise_floordiv": "floor_divide",
    "elementwise_pow": "pow",
    "elementwise_max": "maximum",
    "elementwise_min": "minimum",
    "elementwise_fmax": "fmax",
    "elementwise_fmin": "fmin",
    "elementwise_heaviside": "heaviside",
}
ARITHMETIC = ("elementwise_add", "elementwise_sub", "elementwise_mul", "elementwise_div")
DIVISIONS = ("elementwise_div", "elementwise_mod", "elementwise_floordiv")


def operands(r, op, x_shape, y_shape, dtype):
    x, y = r.tensor(x_shape, dtype), r.tensor(y_shape, dtype)
    if op in DIVISIONS:
        y[y == 0] = 3
    if op == "elementwise_pow" and "int" in dtype:
        y[y < 0] = 2
    if op in ("elementwise_fmax", "elementwise_fmin") and "float" in dtype:
        x[x > 1], y[y < -1] = np.nan, np.nan
    if op == "elementwise_heaviside":
        x[x > 1] = 0
    return x, y


def broadcasting(r, op, dtype):
    shape = r.shape()
    return operands(r, op, r.broadcast_from(shape), r.broadcast_from(shape), dtype)


@cases(*FUNCTIONS)
def one_op(r, op):
    x, y = broadcasting(r, op, r.choice(*NUMBERS))
    if op == "elementwise_heaviside":
        x = np.array(x, ndmin=y.ndim)  # Paddle swaps the two if X has the lower rank
    return Op(op, {"X": x, "Y": y})


@cases(*ARITHMETIC, "elementwise_max", "elementwise_min", "elementwise_pow", "elementwise_mod")
def along_axis(r, op):
    shape = r.shape(2)
    axis = r.integer(0, len(shape) - 1)
    part = shape[axis : r.integer(axis + 1, len(shape))]
    x, y = operands(r, op, *r.choice((shape, part), (part, shape)), "float32")
    # Paddle 3's translation drops the axis of some of the others.
    return Op(op, {"X": x, "Y": y}, {"axis": axis}, pir=op in ARITHMETIC)


@cases(*FUNCTIONS)
def exported(r, op):
    x, y = broadcasting(r, op, r.choice("float32", "int64"))
    x = np.array(x, ndmin=y.ndim) if op == "elementwise_heaviside" else x
    return Fn(getattr(paddle, FUNCTIONS[op]), x, y)


@cases("elementwise_add", "elementwise_mul")
def other_dtypes(r, op):
    first, second = r.choice(("bool", "bool"), ("float32", "float64"), ("uint8", "uint8"))
    shape = r.shape()
    x, y = r.tensor(shape, first), r.tensor(shape, second)
    if op == "elementwise_mul" and first == "uint8":  # Paddle's CPU has no such kernel
        return Op(op, {"X": x, "Y": y}, expect={"Out": np.asarray(x * y)})
    return Fn(getattr(paddle, FUNCTIONS[op]), x, y)


@cases("elementwise_add", "elementwise_floordiv")
def empty(r, op):
    return Op(op, {"X": r.ints([2, 0]), "Y": r.ints([1])}, expect={"Out": r.ints([2, 0])})


@cases(*DIVISIONS)
def by_zero(r, op):
    return Op(op, {"X": r.ints([2]), "Y": np.array([1, 0])}, error="integer division by zero")


@cases(*DIVISIONS)
def lowest_by_minus_one(r, op):
    x = np.array([np.iinfo("int64").min])
    out = 0 * x if op == "elementwise_mod" else x
    return Op(op, {"X": x, "Y": np.array([-1])}, expect={"Out": out})


@cases("elementwise_add")
def refused(r, op):
    y, axis, error = r.choice(([2], -1, "do not broadcast"), ([3], 2, "does not fit"))
    return Op(op, {"X": r.floats([2, 3]), "Y": r.floats(y)}, {"axis": axis}, error=error)


@cases("atan2")
def atan2(r, op):
    shape, dtype = r.shape(), r.choice("float32", "int64")
    return Fn(paddle.atan2, r.tensor(shape, dtype), r.tensor(shape, dtype), legacy=True)


@cases("copysign")
def copysign(r, op):
    return Fn(lambda x, y: paddle.copysign(x, y), *broadcasting(r, op, "float32"))


@cases("sum")
def add_n(r, op):
    shape, dtype = r.shape(), r.choice("float32", "int64")
    terms = [r.tensor(shape, dtype) for _ in range(r.choice(1, 2, 4))]
    return r.choice(Op(op, {"X": terms}), Fn(lambda *xs: paddle.add_n(list(xs)), *terms))


@cases("lerp")
def lerp(r, op):
    shape = r.shape()
    x, y, weight = (r.floats(r.broadcast_from(shape)) for _ in range(3))
    return r.choice(Op(op, {"X": x, "Y": y, "Weight": weight}), Fn(paddle.lerp, x, y, weight))


@cases("trunc_divide")
def trunc_divide(r, op):
    x, y = broadcasting(r, "elementwise_div", r.choice("float32", "int64"))
    return Fn(lambda x, y: paddle.divide(x, y, rounding_mode="trunc"), x, y)


@cases("elementwise_max", "elementwise_min", "elementwise_div", "elementwise_floordiv")
def not_finite(r, op):
    values = np.array([np.nan, np.inf, 0, -1], "float32")
    return Fn(getattr(paddle, FUNCTIONS[op]), values[:, None], values[None])


ARITHMETIC = [f"elementwise_{name}" for name in ("add", "sub", "mul", "div")]


@cases(*ARITHMETIC)
def of_complexes(r, op):
    shape, dtype = r.shape(1, 3), r.choice(*COMPLEXES)
    return Op(op, {"X": r.tensor(shape, dtype), "Y": r.tensor(r.broadcast_from(shape), dtype)})


@cases(*ARITHMETIC)
def real_with_complex(r, op):
    x, y = r.choice(("float32", "complex64"), ("complex64", "float32"), ("float64", "complex128"))
    return Op(op, {"X": r.tensor([2, 3], x), "Y": r.tensor([3], y)}, pir=False)


@cases("elementwise_mul")
def complex_scalars(r, op):
    return Fn(lambda x, y: (paddle.exp(1j * x) * y + (1 - 2j)).abs() * 2, *r.floats([2, 2, 3]))


@cases("elementwise_div")
def complex_extremes(r, op):
    x = np.array([1e30 + 1e30j, 1e-30j, 1 + 2j, 3, 0, 1j], "complex64")
    y = np.array([2e30 - 1e30j, 1e-30 + 2e-30j, 0, 2j, 0, 4], "complex64")
    return Fn(paddle.divide, x, y)


@cases("elementwise_pow", "elementwise_mod", "sum")
def more_complexes(r, op):
    function = {
        "elementwise_pow": lambda x, y: x**y,
        "elementwise_mod": lambda x, y: x % y,
        "sum": lambda x, y: paddle.add_n([x, y, x]),
    }
    return Fn(function[op], *r.tensor([2, 2, 3], r.choice(*COMPLEXES)))


@cases(*ARITHMETIC, "elementwise_floordiv", "trunc_divide", "copysign")
def of_narrow_integers(r, op):
    names = {"sub": "subtract", "mul": "multiply", "div": "divide", "floordiv": "floor_divide"}
    name = op.removeprefix("elementwise_")
    dtypes = {"sub": ["int16"], "mul": ["bool"]}.get(name, NARROW_INTEGERS)
    dtype = r.choice(*dtypes)
    x, y = (r.bools(s) if dtype == "bool" else r.extremes(s, dtype) for s in ([2, 4], [4]))
    if "div" in op:
        y = y // 16 | 1
    return Fn(lambda x, y: getattr(paddle._C_ops, names.get(name, name))(x, y), x, y)


@cases("elementwise_add", "elementwise_sub")
def of_int16(r, op):
    return Op(op, {"X": r.extremes([2, 4], "int16"), "Y": r.extremes([4], "int16")}, pir=False)


@cases("elementwise_floordiv")
def narrow_division_by_zero(r, op):
    x = r.tensor([3], "int8")
    return Op(op, {"X": x, "Y": x * 0}, error="integer division by zero")
