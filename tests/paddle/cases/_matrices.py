"""Draws that the generators of ops on matrices share."""

import numpy as np
from oracle import COMPLEXES

REALS = ("float32", "float64")
DTYPES = (*REALS, *COMPLEXES)


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def batch_shape(r):
    return r.choice([], [2], [2, 1])


def well_conditioned(r, batch, n, dtype="float32"):
    return r.floats([*batch, n, n], -1, 1, dtype) + 5 * np.eye(n, dtype=dtype)


def shuffled(r, x):
    """With its rows in any order, so that elimination has to swap them."""
    return x[..., r.permutation(x.shape[-2]), :].copy()


def orthonormal(r, batch, rows, columns, dtype):
    return np.linalg.qr(r.floats([*batch, rows, columns], dtype=dtype))[0]


def well_separated(r, batch, rows, columns, dtype):
    """Singular values near 1, 2, 3 and so on, so that rounding hardly turns their vectors."""
    count = min(rows, columns)
    u, v = (orthonormal(r, batch, side, count, dtype) for side in (rows, columns))
    return ((u * np.arange(1, count + 1)) @ adjoint(v)).round(3).astype(dtype)


def of_rank(r, batch, rows, columns, rank, dtype):
    """Whole numbers, so that the rank is exact. Each factor holds an identity."""
    left, right = (r.ints([*batch, side, rank], -2, 2) for side in (rows, columns))
    left[..., :rank, :] = right[..., :rank, :] = np.eye(rank)
    return (left @ adjoint(right) * (1 + 1j if "complex" in dtype else 1)).astype(dtype)
