import numpy as np
import paddle
from oracle import COMPLEXES, Fn, Op, cases

EQUATIONS = (
    "ij,jk->ik",
    "bhid,bhjd->bhij",
    "bchw,kc->hkbw",
    "i,j->ji",
    "ij,kj->i",
    "ij,ij->",
    "...ij,...jk->...ik",
    "...j,ji",
    "ijk->ki",
    "bii->b",
    "ii->i",
    "ij,jk,kl->il",
)


@cases("einsum")
def einsum(r, op):
    equation = r.choice(*EQUATIONS)
    sizes = {label: r.integer(2, 3) for label in "bcdhijklw"}
    batch = r.shape(0, 2, 2)
    operands = [
        r.floats(batch * term.startswith(".") + [sizes[label] for label in term.lstrip(".")])
        for term in equation.split("->")[0].split(",")
    ]
    return Fn(lambda *xs: paddle.einsum(equation, *xs), *operands, legacy=True)


@cases("einsum")
def einsum_by_numpy(r, op):
    equation = r.choice("...j, ij", "...j,...j->...", "ij,kj", "...j,kj->k...")
    x, y = r.floats([1, 3]), r.floats([2, 3])
    out = np.einsum(equation, x, y)
    return Op(op, {"Operands": [x, y]}, {"equation": equation}, expect={"Out": out})


@cases("einsum")
def einsum_refused(r, op):
    equation, error = r.choice(
        ("ii->i", "has sizes 2 and 3"),
        ("ij->k", "no operand has"),
        ("ij->ii", "repeats"),
        ("i1->i", "malformed"),
        ("ijk->i", "more axes"),
        ("ij,jk->ik", "number of terms"),
    )
    return Op(op, {"Operands": [r.floats([2, 3])]}, {"equation": equation}, error=error)


def well_conditioned(r, batch, n):
    return r.floats([*batch, n, n], -1, 1) + 5 * np.eye(n, dtype="float32")


@cases("solve", "triangular_solve")
def systems(r, op):
    batch, n = r.shape(0, 2, 2), r.integer(1, 3)
    x = well_conditioned(r, r.broadcast_from(batch), n)
    matrices = [*r.broadcast_from(batch), n, r.integer(1, 3)]
    if op == "solve":
        return Op(op, {"X": x, "Y": r.floats(r.choice(matrices, [n], x.shape[:-1]))})
    attrs = {"upper": r.flag(), "transpose": r.flag(), "unitriangular": r.flag()}
    return Op(op, {"X": x, "Y": r.floats(matrices)}, attrs)


@cases("cholesky")
def cholesky(r, op):
    x = well_conditioned(r, r.shape(0, 1, 2), r.integer(1, 4))
    return Op(op, {"X": x + x.swapaxes(-1, -2)}, {"upper": r.flag()})


@cases("cholesky")
def indefinite(r, op):
    return Op(op, {"X": np.float32([[1, 2], [2, 1]])}, error="not positive definite")


@cases("matrix_power")
def power(r, op):
    x = well_conditioned(r, r.shape(0, 1, 2), r.integer(1, 3)) / 5
    return Op(op, {"X": x}, {"n": r.choice(0, 1, 2, 5, -1, -3)})


@cases("inverse", "determinant", "slogdeterminant")
def square_matrices(r, op):
    n = r.integer(1, 4)
    x = well_conditioned(r, r.shape(0, 2, 2), n)
    function = getattr(paddle.linalg, {"inverse": "inv", "determinant": "det"}.get(op, "slogdet"))
    return Fn(function, x[..., r.permutation(n), :].copy(), legacy=True)


@cases("determinant")
def exact(r, op):
    x = np.diag([r.choice(3.0, 5.0, 7.0), 2.0])
    return Fn(lambda x: paddle.linalg.det(x) == x[0, 0] * 2, x)


@cases("inverse", "determinant")
def singular(r, op):
    inputs = {"Input": np.array([[1, 2], [2, 4]], "float32")}
    if op == "inverse":
        return Op(op, inputs, outputs=["Output"], error="singular")
    return Op(op, inputs, expect={"Out": np.zeros([], "float32")})


@cases("trace")
def trace(r, op):
    x = r.tensor(r.shape(2), r.choice("float32", "int64"))
    first, second = r.axes(x.ndim, 2)
    in_order = first % x.ndim < second % x.ndim  # Paddle 2.6 sorts them, unlike Paddle 3 and NumPy
    return Fn(paddle.trace, x, r.choice(0, 1, -1), first, second, legacy=in_order)


@cases("cross")
def cross(r, op):
    shape = r.shape(1, 3, 3)
    axis = r.axis(len(shape))
    shape[axis] = 3
    return Fn(paddle.cross, r.floats(shape), r.floats(shape), r.choice(axis, 9), legacy=True)


@cases("trace", "cross")
def complex_matrices(r, op):
    x, y = r.tensor([2, 2, 3], r.choice(*COMPLEXES))
    return Fn(paddle.trace, x) if op == "trace" else Fn(paddle.cross, x, y)


@cases("cos_sim")
def cos_sim(r, op):
    x = r.floats([3, 4])
    y = r.floats([r.choice(1, 3), 4])
    lengths = np.linalg.norm(x, axis=1) * np.linalg.norm(y, axis=1)
    return Op(op, {"X": x, "Y": y}, expect={"Out": ((x * y).sum(1) / lengths)[:, None]})
