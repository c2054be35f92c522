import numpy as np
import paddle
from cases._matrices import DTYPES, REALS, batch_shape, shuffled, well_conditioned
from oracle import COMPLEXES, Fn, Op, cases


@cases("solve", "triangular_solve")
def systems(r, op):
    batch, n = r.shape(0, 2, 2), r.integer(1, 3)
    x = well_conditioned(r, r.broadcast_from(batch), n)
    matrices = [*r.broadcast_from(batch), n, r.integer(1, 3)]
    if op == "solve":
        return Op(op, {"X": shuffled(r, x), "Y": r.floats(r.choice(matrices, [n], x.shape[:-1]))})
    attrs = {"upper": r.flag(), "transpose": r.flag(), "unitriangular": r.flag()}
    return Op(op, {"X": x, "Y": r.floats(matrices)}, attrs)


@cases("triangular_solve")
def complex_triangles(r, op):
    dtype = r.choice(*COMPLEXES)
    x, y = well_conditioned(r, [], 3, dtype), r.floats([3, 2], dtype=dtype)
    return Fn(paddle.linalg.triangular_solve, x, y, r.flag(), r.flag(), r.flag())


@cases("cholesky_solve")
def cholesky_solve(r, op):
    batch, n, dtype = r.shape(0, 2, 2), r.integer(1, 3), r.choice(*REALS)
    y = r.floats([*r.broadcast_from(batch), n, r.integer(1, 3)], dtype=dtype)
    factor = well_conditioned(r, r.broadcast_from(batch), n, dtype) / 4
    return Op(op, {"X": y, "Y": factor}, {"upper": r.flag()})


@cases("lu_solve")
def lu_solve(r, op):
    batch, n, dtype = batch_shape(r), r.integer(2, 3), r.choice(*DTYPES)
    lu, pivots = well_conditioned(r, batch, n, dtype), r.ints([*batch, n], 1, n, "int32")
    y = r.floats([*batch, n, 2], dtype=dtype)
    # paddle.linalg.lu_solve would turn "C" into "T".
    return Fn(lambda *args: paddle._C_ops.lu_solve(*args), y, lu, pivots, r.choice("N", "T", "C"))


@cases("lu_solve")
def bad_pivot(r, op):
    pivots = np.int32([1, r.choice(0, 3)])
    y, lu = r.floats([2, 1]), r.floats([2, 2])
    return Fn(
        lambda *args: paddle.linalg.lu_solve(*args), y, lu, pivots, error="is not between 1 and 2"
    )


@cases("matrix_power")
def power(r, op):
    x = well_conditioned(r, r.shape(0, 1, 2), r.integer(1, 3)) / 5
    return Op(op, {"X": x}, {"n": r.choice(0, 1, 2, 5, -1, -3)})


@cases("matrix_power")
def complex_power(r, op):
    x = well_conditioned(r, r.shape(0, 1, 2), 2, r.choice(*COMPLEXES)) / 5
    return Fn(paddle.linalg.matrix_power, x, r.choice(0, 3, -2))


@cases("inverse")
def inverse(r, op):
    dtype = r.choice(*DTYPES)
    x = shuffled(r, well_conditioned(r, r.shape(0, 2, 2), r.integer(1, 4), dtype))
    return Fn(paddle.linalg.inv, x, legacy=dtype in REALS)


@cases("inverse", "solve")
def singular(r, op):
    x = np.float32([[[1, 0], [0, 1]], [[1, 2], [2, 4]]])
    if op == "inverse":
        return Op(op, {"Input": x}, outputs=["Output"], error="matrix 1 is singular")
    return Op(op, {"X": x, "Y": r.floats([2, 2, 1])}, error="matrix 1 is singular")
