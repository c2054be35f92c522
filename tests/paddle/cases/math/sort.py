import numpy as np
import paddle
from cases._tensors import NUMBERS, ints, pick
from oracle import DTYPE, Fn, Op, cases

BOTH = ["Out", "Indices"]


def untied(r, min_rank=0):
    """Paddle leaves the order of equal elements open."""
    x = r.distinct(r.shape(min_rank, 3), pick(r, *NUMBERS))
    x = np.asarray(x - x.flat[0])
    if x.dtype.kind == "f" and x.ndim and r.flag():
        x.flat[-1] = r.choice(np.nan, np.inf, -np.inf)
    axis = r.axis(x.ndim)
    return x, axis, r.integer(1, x.shape[axis]) if x.ndim else 1


@cases("argsort")
def argsort(r, op):
    x, axis, _ = untied(r)
    return Op(op, {"X": x}, {"axis": axis, "descending": r.flag()}, BOTH)


@cases("argsort")
def ties_keep_their_order(r, op):
    x, descending = r.ints([40], 0, 2), r.flag()
    order = np.argsort(-x if descending else x, kind="stable")
    return Op(
        op,
        {"X": x},
        {"descending": descending, "stable": True},
        expect={"Out": x[order], "Indices": order},
    )


@cases("argsort", "top_k_v2")
def ties_in_paddles_order(r, op):
    x, descending = r.ints([r.choice(40, 200)], 0, 2, r.choice("int64", "float32")), r.flag()
    if op == "argsort":
        return Op(op, {"X": x}, {"descending": descending}, BOTH)
    return Op(op, {"X": x}, {"largest": descending, "k": r.choice(3, 30)}, BOTH)


@cases("top_k_v2")
def top_k(r, op):
    x, axis, k = untied(r)
    # Unsorted results may come in any order, so only one is asked for.
    attrs = {"axis": axis, "largest": r.flag(), "sorted": k > 1 or r.flag()}
    if r.flag():
        return Op(op, {"X": x, "K": ints([k])}, attrs, BOTH)
    return Op(op, {"X": x}, attrs | {"k": k}, BOTH)


@cases("top_k")
def first_top_k(r, op):
    x = r.distinct(r.shape(1, 3))
    return Op(op, {"X": x}, {"k": r.integer(1, x.shape[-1])}, BOTH)


@cases("kthvalue")
def kth(r, op):
    x, axis, k = untied(r)
    return Op(op, {"X": x}, {"axis": axis, "k": k, "keepdim": r.flag()}, BOTH)


@cases("mode")
def mode(r, op):
    x = r.ints(r.shape(0, 2, 6), 0, 2, pick(r, *NUMBERS))
    return Op(op, {"X": x}, {"axis": r.axis(x.ndim), "keepdim": r.flag()}, BOTH)


@cases("median")
def median(r, op):
    x, axis, _ = untied(r, 1)
    return Fn(paddle.median, x, r.choice(axis, None), r.flag(), r.choice("avg", "min"))


@cases("unique", "unique_consecutive")
def unique(r, op):
    x = r.ints(r.shape(1, 3), 0, r.choice(1, 4), pick(r, *NUMBERS))
    attrs = {"axis": r.choice([], [r.axis(x.ndim)]), "dtype": DTYPE[r.choice("int32", "int64")]}
    wanted = {"return_inverse": "Index", "return_counts": "Counts"}
    if op == "unique":
        wanted["return_index"], attrs["is_sorted"] = "Indices", True
    attrs |= {name: r.flag() for name in wanted}
    outputs = ["Out", *(slot for name, slot in wanted.items() if attrs[name])]
    return Op(op, {"X": x}, attrs, outputs, list(wanted.values()))


@cases("unique")
def order_of_slices(r, op):
    return Op(op, {"X": r.ints([2, 2, 12], 0, 1)}, {"axis": [2], "is_sorted": True})


@cases("unique", "unique_with_counts")
def in_order_of_appearance(r, op):
    """Paddle 3 has lost this first version: it sorts, and gives no Index."""
    outputs = ["Out", "Index"] + ["Count"] * (op != "unique")
    x = r.ints([r.integer(1, 9)], 0, 4)
    return Op(op, {"X": x}, {"dtype": DTYPE["int32"]}, outputs, pir=False)


@cases("searchsorted")
def search(r, op):
    leading = r.choice([], r.shape(1, 2, 2))
    sequence = np.sort(r.ints([*leading, r.integer(1, 6)], -3, 3, pick(r, *NUMBERS)))
    shape = [*leading, 3] if leading else r.shape(1, 2)
    inputs = {"SortedSequence": sequence, "Values": r.ints(shape, -4, 4, pick(r, *NUMBERS))}
    return Op(op, inputs, {"right": r.flag(), "out_int32": r.flag()})


@cases("top_k_v2")
def refused(r, op):
    x = r.floats([2, 3])
    return r.choice(
        Op(op, {"X": x}, {"k": 4}, BOTH, error="cannot take 4 of 3"),
        Op("kthvalue", {"X": x}, {"k": 4}, BOTH, error="cannot take 4 of 3"),
        Op("searchsorted", {"SortedSequence": x, "Values": x.T}, error="last axis"),
    )


@cases("argsort")
def exported(r, op):
    function = r.choice(
        lambda x: (x.sort(0), x.argsort(-1, descending=True, stable=True)),
        lambda x: x.topk(2, largest=False),
        lambda x: (*x.kthvalue(2), *x.mode()),
        lambda x: (x > 0.5).astype("int64").unique(True, True, True),
        lambda x: (x > 0.5).astype("int64").unique_consecutive(True, True, 1),
        lambda x: paddle.bucketize(x, x[0].sort(), right=True),
    )
    return Fn(function, r.distinct([2, 4]))
