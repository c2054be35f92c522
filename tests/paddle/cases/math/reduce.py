import numpy as np
import paddle
import paddle.nn.functional as F
from oracle import COMPLEXES, DTYPE, Fn, Op, cases

NUMBERS = ("float32", "float64", "int32", "int64")
REDUCTIONS = [
    f"reduce_{name}" for name in ["sum", "mean", "prod", "max", "min", "amax", "amin", "all", "any"]
]


def operand(r, op, dtype, min_rank=0):
    truth = op in ("reduce_all", "reduce_any")
    shape = r.shape(min_rank, 3 if op == "reduce_prod" else 4, 2 if op == "reduce_prod" else 4)
    return r.tensor(shape, "bool" if truth else dtype)


@cases(*REDUCTIONS)
def one_op(r, op):
    x = operand(r, op, r.choice("float32", "int64"))
    dim = r.choice(r.axes(x.ndim), [])
    # Paddle 2.6 ignores reduce_all in amax and amin, though earlier exporters relied on it.
    everything = op not in ("reduce_amax", "reduce_amin") and r.flag()
    return Op(op, {"X": x}, {"dim": dim, "keep_dim": r.flag(), "reduce_all": everything})


@cases(*REDUCTIONS, "logsumexp")
def exported(r, op):
    x = operand(r, op, "float32")
    function, axes, keep = getattr(paddle, op.split("_")[-1]), r.axes(x.ndim) or None, r.flag()
    return Fn(lambda x: function(x, axis=axes, keepdim=keep), x)


@cases("reduce_sum")
def sum_dtypes(r, op):
    x = r.tensor(r.shape(1), r.choice("bool", "int32", "float32", "float64"))
    axis, dtype = r.axis(x.ndim), r.choice(None, "float32", "float64", "int32", "int64")
    return Fn(paddle.sum, x, axis, dtype, legacy=True)


@cases("reduce_sum")
def axes_in_a_tensor(r, op):
    x = r.floats(r.shape(2))
    return Fn(lambda x, axes: paddle.sum(x, axes), x, np.array(r.axes(x.ndim, 1)))


@cases("reduce_sum", "reduce_mean", "reduce_prod", "reduce_all", "reduce_any")
def over_nothing(r, op):
    x = np.zeros([2, 0], "bool" if op in ("reduce_all", "reduce_any") else "float32")
    value = {"reduce_sum": 0, "reduce_mean": np.nan, "reduce_any": 0}.get(op, 1)
    return Op(op, {"X": x}, {"dim": [1]}, expect={"Out": np.full([2], value, x.dtype)})


@cases("reduce_max")
def refused(r, op):
    shape, error = r.choice(([2, 0], "an empty axis"), ([2], "out of range"))
    return Op(op, {"X": r.floats(shape)}, {"dim": [1]}, error=error)


@cases("mean")
def mean(r, op):
    return Op(op, {"X": r.floats(r.shape())})


@cases("logsumexp")
def logsumexp(r, op):
    x = r.floats(r.shape(1), -200, 200)
    return Op(op, {"X": x}, {"axis": r.axes(x.ndim), "keepdim": r.flag(), "reduce_all": r.flag()})


@cases("frobenius_norm")
def frobenius_norm(r, op):
    x = r.floats(r.shape(2))
    return Fn(paddle.linalg.norm, x, "fro", r.permutation(x.ndim)[:2], r.flag(), legacy=True)


@cases("p_norm")
def p_norm(r, op):
    x = r.floats(r.shape(1))
    order, axis, keep = (
        r.choice(0.0, 1.0, 2.0, 3.5, -1.0, np.inf, -np.inf),
        r.axis(x.ndim),
        r.flag(),
    )
    attrs = {"porder": order, "axis": axis, "keepdim": keep, "asvector": r.flag()}
    return r.choice(Op(op, {"X": x}, attrs), Fn(paddle.linalg.norm, x, order, axis, keep))


@cases("arg_max", "arg_min")
def arg_extreme(r, op):
    x = r.tensor(r.shape(), r.choice(*NUMBERS))
    attrs = {"axis": r.axis(x.ndim), "keepdims": r.flag(), "flatten": r.flag()}
    attrs["axis"] *= not attrs["flatten"]
    attrs["keepdims"] &= x.ndim > 0  # Paddle 2.6 would invent an axis to keep
    return Op(op, {"X": x}, attrs | {"dtype": r.choice(DTYPE["int32"], DTYPE["int64"], -1)})


@cases("arg_max", "arg_min")
def arg_extreme_exported(r, op):
    x = r.ints(r.shape(1), 0, 3, "float32")
    axis, dtype = r.choice(None, r.axis(x.ndim)), r.choice("int32", "int64")
    return Fn(getattr(paddle, op.replace("_", "")), x, axis, r.flag(), dtype)


@cases("maxout")
def maxout(r, op):
    groups, axis, shape = r.integer(2, 3), r.choice(1, 3, -1), r.shape(4, 4, 2)
    shape[axis] *= groups
    x = r.floats(shape)
    return r.choice(
        Op(op, {"X": x}, {"groups": groups, "axis": axis}), Fn(F.maxout, x, groups, axis)
    )


@cases("dist")
def dist(r, op):
    shape = r.shape(1)
    x, y = r.floats(shape), r.floats(r.broadcast_from(shape))
    return Fn(paddle.dist, x, y, r.choice(0.0, 1.0, 2.0, np.inf), legacy=True)


# Only Paddle's GPU builds export these three from Python, so they are called by their inner names.
@cases("var", "std")
def spread(r, op):
    x = r.floats([size + 2 for size in r.shape(1, 3, 2)])
    axes, keep, correction = r.choice(r.axes(x.ndim), []), r.flag(), r.choice(0.0, 1.0, 2.0)
    return Fn(lambda x: getattr(paddle._C_ops, op)(x, axes, keep, correction > 0, correction), x)


@cases("nansum")
def nansum(r, op):
    x = r.floats(r.shape(1))
    x[x > 1] = np.nan
    axes, dtype, keep = r.choice(r.axes(x.ndim), []), r.choice(None, "float64"), r.flag()
    return Fn(lambda x: paddle._C_ops.nansum(x, axes, dtype and paddle.float64, keep), x)


@cases("reduce_mean", "reduce_prod", "reduce_max")
def integers_exported(r, op):
    x = r.tensor(r.shape(1, 2), r.choice("int32", "int64"))
    return Fn(getattr(paddle, op.split("_")[-1]), x, r.axis(x.ndim))


@cases("reduce_max", "reduce_min", "arg_max", "arg_min", "softmax")
def not_finite(r, op):
    x = np.array([[1, np.nan, 2], [np.nan, 3, 1], [1, np.inf, -np.inf], [-np.inf] * 3], "float32")
    module = F if op == "softmax" else paddle
    return Fn(getattr(module, op.removeprefix("reduce_").replace("_", "")), x, 1)


@cases("logsumexp")
def infinite(r, op):
    x = np.array([[-np.inf, -np.inf], [0, -np.inf], [0, np.inf]], "float32")  # Paddle gives NaN
    return Op(op, {"X": x}, {"axis": [1]}, expect={"Out": x.max(1)})


@cases("reduce_sum", "reduce_mean", "reduce_prod", "reduce_all", "reduce_any")
def of_complexes(r, op):
    x = r.tensor(r.shape(1, 2), r.choice(*COMPLEXES))
    function, axes, keep = getattr(paddle, op.split("_")[-1]), r.axes(x.ndim), r.flag()
    return Fn(lambda x: function(x, axes, keepdim=keep), x, legacy=op == "reduce_sum")


@cases("frobenius_norm", "nansum")
def of_complex_matrices(r, op):
    x = r.tensor([3, 2, 2], r.choice(*COMPLEXES))
    if op == "nansum":
        x[0, 0, 0], x[1, 1, 0] = complex(np.nan, 1), complex(1, np.nan)
        return Fn(lambda x: paddle._C_ops.nansum(x, [1], x.dtype, False), x)
    return Fn(lambda x: paddle.linalg.norm(x, "fro", [1, 2]), x)


@cases("reduce_sum", "arg_max", "arg_min")
def of_narrow_integers(r, op):
    x = r.extremes(r.shape(1, 2), r.choice("int16", "uint8"))
    axis = r.axis(x.ndim)
    return Op(op, {"X": x}, {"dim": [axis]} if op == "reduce_sum" else {"axis": axis, "dtype": 3})


@cases("reduce_mean")
def of_truths(r, op):
    x = r.tensor([4, 2], "bool")
    x[0] = False
    return Fn(paddle.mean, x, 1)


@cases("reduce_as")
def to_a_shape(r, op):
    dtype, shape = r.choice("float32", "float64", "int32", "int64", "bool"), r.shape(1, 3)
    x, target = r.tensor(shape, dtype), r.tensor(r.broadcast_from(shape) or [1], dtype)
    return Fn(lambda x, target: paddle.reduce_as(x, target), x, target)


@cases("identity_loss")
def of_everything(r, op):
    x = r.floats(r.shape(1, 3), dtype=r.choice("float32", "float64"))
    return Op(op, {"X": x}, {"reduction": r.choice(0, 1, 2)})
