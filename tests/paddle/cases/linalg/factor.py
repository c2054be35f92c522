import numpy as np
import paddle
from cases._matrices import (
    DTYPES,
    REALS,
    batch_shape,
    shuffled,
    well_conditioned,
    well_separated,
)
from oracle import COMPLEXES, Fn, Op, cases

SIDES = ((1, 1), (3, 3), (4, 2), (2, 3))


@cases("cholesky")
def cholesky(r, op):
    x = well_conditioned(r, r.shape(0, 1, 2), r.integer(1, 4))
    return Op(op, {"X": x + x.swapaxes(-1, -2)}, {"upper": r.flag()})


@cases("cholesky")
def indefinite(r, op):
    return Op(op, {"X": np.float32([[1, 2], [2, 1]])}, error="not positive definite")


@cases("qr")
def qr(r, op):
    x = well_separated(r, batch_shape(r), *r.choice(*SIDES), r.choice(*REALS))
    mode = r.choice("reduced", "complete", "r")
    return Op(op, {"X": x}, {"mode": mode}, outputs=["R"] if mode == "r" else ["Q", "R"])


@cases("qr")
def complex_qr(r, op):
    x = well_separated(r, r.choice([], [2]), *r.choice(*SIDES), r.choice(*COMPLEXES))
    return Fn(paddle.linalg.qr, x, r.choice("reduced", "complete", "r"))


@cases("lu")
def lu(r, op):
    dtype = r.choice(*DTYPES)
    x = well_separated(r, batch_shape(r), *r.choice(*SIDES), dtype)
    return Fn(paddle.linalg.lu, x, True, True, legacy=dtype in REALS)


@cases("lu")
def lu_of_singular(r, op):
    x = np.float32(r.choice([[1, 2], [2, 4]], [[0, 1, 2], [0, 4, 2], [0, 2, 8]]))
    return Op(op, {"X": x}, outputs=["Out", "Pivots", "Infos"])


@cases("lu_unpack")
def lu_unpack(r, op):
    batch, (rows, columns), dtype = batch_shape(r), r.choice(*SIDES), r.choice(*DTYPES)
    x = r.floats([*batch, rows, columns], dtype=dtype)
    pivots = r.ints([*batch, min(rows, columns)], 1, rows, "int32")
    triangles, swaps, kept = r.choice(
        (True, True, slice(0, 3)), (True, False, slice(1, 3)), (False, True, slice(0, 1))
    )

    def unpack(x, pivots):
        return paddle.linalg.lu_unpack(x, pivots, triangles, swaps)[kept]

    return Fn(unpack, x, pivots, legacy=dtype in REALS)


@cases("lu_unpack")
def bad_pivot(r, op):
    inputs = {"X": r.floats([2, 2]), "Pivots": np.int32([r.choice(0, 3), 2])}
    return Op(op, inputs, outputs=["Pmat"], error="is not between 1 and 2")


@cases("determinant", "slogdeterminant", "slogdet_v2")
def determinants(r, op):
    dtype = r.choice(*DTYPES)
    x = shuffled(r, well_conditioned(r, r.shape(0, 2, 2), r.integer(1, 4), dtype))
    if op == "slogdet_v2":
        return Fn(lambda x: tuple(paddle.compat.slogdet(x)), x)
    function = paddle.linalg.det if op == "determinant" else paddle.linalg.slogdet
    return Fn(function, x, legacy=dtype in REALS)


@cases("determinant")
def exact(r, op):
    x = np.diag([r.choice(3.0, 5.0, 7.0), 2.0])
    return Fn(lambda x: paddle.linalg.det(x) == x[0, 0] * 2, x)


@cases("determinant")
def singular(r, op):
    return Op(op, {"Input": np.float32([[1, 2], [2, 4]])}, expect={"Out": np.zeros([], "float32")})
