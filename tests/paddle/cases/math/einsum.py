import numpy as np
import paddle
from oracle import Fn, Op, cases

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
