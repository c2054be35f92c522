import numpy as np
import paddle
from cases._matrices import DTYPES, REALS, adjoint, of_rank, well_separated
from oracle import Fn, Op, cases


def for_counting(r, dtype):
    """Matrices whose singular values lie far from any tolerance drawn, and whether Hermitian."""
    batch, kind = r.choice([], [2]), r.choice("full", "deficient", "hermitian")
    if kind == "full":
        return well_separated(r, batch, 3, 4, dtype), False
    if kind == "deficient":
        return of_rank(r, batch, 4, 3, r.integer(0, 2), dtype), False
    x = np.broadcast_to(np.diag([-3, 0, 1]), [*batch, 3, 3])
    return (x + adjoint(np.tril(r.ints(x.shape), -1))).astype(dtype), True


@cases("matrix_rank")
def matrix_rank(r, op):
    dtype = r.choice(*DTYPES)
    x, hermitian = for_counting(r, dtype)
    tolerance = r.choice(None, 1.51, np.float32([[0.51], [2.51]]), np.array(1.51))
    return Fn(paddle.linalg.matrix_rank, x, tolerance, hermitian, legacy=dtype in REALS)


@cases("matrix_rank_atol_rtol")
def two_tolerances(r, op):
    x, hermitian = for_counting(r, r.choice(*DTYPES))
    each = np.float32([[0], [0.71]])
    atol, rtol = r.choice((1.51, None), (each, None), (None, 0.41), (1.51, each))
    return Fn(paddle.linalg.matrix_rank, x, None, hermitian, atol, rtol)


@cases("lstsq")
def lstsq(r, op):
    batch, (rows, columns) = r.choice([], [1], [2], [2, 1]), r.choice((4, 2), (3, 3), (2, 3))
    driver, dtype = r.choice("gels", "gelsy", "gelsd", "gelss"), r.choice(*REALS)
    if driver != "gels" and r.flag():
        x, rcond = of_rank(r, batch, rows, columns, 1, dtype), 1e-4
    else:
        x = well_separated(r, batch, rows, columns, dtype)
        rcond = None if driver == "gelsy" else r.choice(None, 0.6)
    kept = {"gels": 2, "gelsy": 3}.get(driver, 4)

    def fit(x, y):
        return paddle.linalg.lstsq(x, y, rcond, driver)[:kept]

    return Fn(fit, x, r.floats([*batch, rows, 2], dtype=dtype), legacy=True)


@cases("lstsq")
def gels_needs_full_rank(r, op):
    inputs = {"X": np.float32([[1, 0], [2, 0], [3, 0]]), "Y": r.floats([3, 1])}
    return Op(op, inputs, {"driver": "gels"}, outputs=["Solution"], error="full rank")
