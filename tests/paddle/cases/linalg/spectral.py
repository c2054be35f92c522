"""Signs, phases and eig's order are free, so these cases compare what does not depend on them."""

import numpy as np
import paddle
from cases._matrices import (
    DTYPES,
    REALS,
    adjoint,
    batch_shape,
    orthonormal,
    well_conditioned,
    well_separated,
)
from oracle import Fn, Op, cases

SIDES = ((1, 1), (3, 3), (4, 2), (2, 3))


@cases("svd")
def svd(r, op):
    (rows, columns), full, dtype = r.choice(*SIDES), r.flag(), r.choice(*DTYPES)
    count = min(rows, columns)

    def invariants(x):
        u, s, vh = paddle.linalg.svd(x, full)
        thin_u, thin_vh = u[..., :count], vh[..., :count, :]
        sizes = s, thin_u.abs(), thin_vh.abs()
        if dtype not in REALS:
            return sizes
        products = paddle.matmul(u, u, True), paddle.matmul(vh, vh, False, True)
        return *sizes, *products, thin_u * s.unsqueeze(-2) @ thin_vh

    x = well_separated(r, r.choice([], [2]), rows, columns, dtype)
    return Fn(invariants, x, legacy=dtype in REALS)


@cases("svdvals")
def svdvals(r, op):
    x = r.floats([*batch_shape(r), *r.choice(*SIDES)], dtype=r.choice(*REALS))
    return Fn(lambda x: paddle.linalg.svdvals(x), x)


def hermitian(r, triangle, dtype):
    """Eigenvalues near -1, 0, 1 and so on. The other triangle holds noise."""
    batch, n = r.choice([], [2]), r.integer(1, 3)
    q = orthonormal(r, batch, n, n, dtype)
    x = ((q * np.arange(-1, n - 1)) @ adjoint(q)).round(3)
    noise = np.triu(r.floats(x.shape), 1)
    return (x + (noise if triangle == "L" else adjoint(noise))).astype(dtype)


@cases("eigh")
def eigh(r, op):
    triangle = r.choice("L", "U")

    def invariants(x):
        values, vectors = paddle.linalg.eigh(x, triangle)
        return values, vectors.abs()

    dtype = r.choice(*DTYPES)
    # Paddle 2 declares complex eigenvalues, and then cannot run its own export.
    return Fn(invariants, hermitian(r, triangle, dtype), legacy=dtype in REALS)


@cases("eigvalsh")
def eigvalsh(r, op):
    triangle = r.choice("L", "U")
    x = hermitian(r, triangle, r.choice(*DTYPES))
    return Op(op, {"X": x}, {"UPLO": triangle, "is_test": r.flag()}, outputs=["Eigenvalues"])


@cases("eig", "eigvals")
def eig(r, op):
    def invariants(x):
        if op == "eigvals":
            values = paddle.linalg.eigvals(x)
            return values.real().sort(), values.imag().sort()
        values, vectors = paddle.linalg.eig(x)
        return values.real().sort(), values.imag().sort(), vectors.abs().sort()

    batch, dtype = r.choice([], [2]), r.choice(*DTYPES)
    basis = well_conditioned(r, batch, 3, dtype)
    core = r.choice(np.diag([2, -1, 1]), np.array([[1, 2, 0], [-2, 1, 0], [0, 0, 3]]))
    x = (basis @ core @ np.linalg.inv(basis)).round(3).astype(dtype)
    return Fn(invariants, x, legacy=dtype in REALS)


@cases("svd", "eig", "eigvals")
def not_finite(r, op):
    x = np.float32([[1, 2], [r.choice(np.nan, np.inf), 4]])
    first = {"svd": "U", "eig": "Eigenvalues", "eigvals": "Out"}[op]
    return Op(op, {"X": x}, outputs=[first], error="NaN or infinity")


@cases("eigh")
def eigh_of_nan(r, op):
    x = np.float32([[1, np.nan], [np.nan, 2]])
    return Op(op, {"X": x}, outputs=["Eigenvalues", "Eigenvectors"])


@cases("spectral_norm")
def spectral_norm(r, op):
    w, dim, passes = r.floats(r.shape(2)), r.choice(0, 1), r.choice(0, 1, 3)
    u, v = r.floats([w.shape[dim]], 0.5, 2), r.floats([w.size // w.shape[dim]], 0.5, 2)
    w = abs(w) + np.float32(0.1)
    if r.flag():
        return Fn(lambda *args: paddle._C_ops.spectral_norm(*args), w, u, v, dim, passes, 0.001)
    attrs = {"dim": dim, "power_iters": passes, "eps": 0.001}
    return Op(op, {"Weight": w, "U": u, "V": v}, attrs)
