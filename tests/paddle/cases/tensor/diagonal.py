import numpy as np
import paddle
from cases._tensors import data
from oracle import COMPLEXES, Fn, Op, cases


@cases("diagonal")
def diagonal(r, op):
    x = data(r, r.shape(2, 4, 3))
    first, second = r.axes(x.ndim, 2)
    return Op(op, {"Input": x}, {"offset": r.integer(-2, 2), "axis1": first, "axis2": second})


@cases("diag_v2")
def diag(r, op):
    x = data(r, r.choice([], r.shape(1, 1), r.integers(2, 3, 4)))
    return Op(op, {"X": x}, {"offset": r.integer(-2, 2), "padding_value": r.choice(0.0, 8.0)})


@cases("diag")
def first_diag(r, op):
    x = data(r, r.shape(1, 1))
    return Op(op, {"Diagonal": x}, expect={"Out": np.diag(x)})


@cases("diag_embed")
def diag_embed(r, op):
    x = data(r, r.shape(1, 3, 2))
    first, second = r.axes(x.ndim + 1, 2)
    return Op(op, {"Input": x}, {"offset": r.integer(-1, 1), "dim1": first, "dim2": second})


@cases("fill_diagonal_tensor")
def fill_diagonal(r, op):
    x, offset = r.floats(r.integers(r.integer(2, 3), 2, 4)), r.integer(-1, 1)
    first, second = r.permutation(x.ndim)[:2]
    y = r.floats(x.diagonal(offset, first, second).shape)
    inputs = {"X": x, "Y": y.reshape(-1, y.shape[-1])}
    return Op(op, inputs, {"offset": offset, "dim1": first, "dim2": second})


@cases("diagonal")
def exported(r, op):
    return Fn(
        lambda x: (x.diagonal(1, 2, 1), paddle.diag(x[0, 0], -1), paddle.diag_embed(x[0, 0], 1)),
        r.floats([1, 4, 2, 2]),
    )


OF_COMPLEXES = {
    "diag_v2": lambda x: paddle.diag(x[0], 1, 2),
}


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(OF_COMPLEXES[op], r.tensor([2, 3], r.choice(*COMPLEXES)))


@cases("trace")
def trace(r, op):
    x = r.tensor(r.shape(2), r.choice("float32", "int64", "complex64"))
    first, second = r.axes(x.ndim, 2)
    in_order = first % x.ndim < second % x.ndim  # Paddle 2.6 sorts them, unlike Paddle 3 and NumPy
    legacy = in_order and x.dtype.kind != "c"  # it exports no complex trace
    return Fn(paddle.trace, x, r.choice(0, 1, -1), first, second, legacy=legacy)
