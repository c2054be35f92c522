import numpy as np
import paddle
from cases._sequences import nested
from fluid import append, apply, variable
from oracle import Fn, Lod, Op, cases


def split_case(r):
    """X, a Mask for it, and the level."""
    depth, level = r.choice((0, 0), (1, 0), (2, 0), (2, 1))
    x = nested(r, r.integer(2, 4), depth, 2, dtype=r.choice("float32", "int64"))
    count = len(x.offsets[level]) - 1 if depth else len(x.array)
    mask = r.choice(r.bools([count, 1]), np.ones([count, 1], bool), np.zeros([count, 1], bool))
    return x, mask, level


@cases("split_lod_tensor")
def split(r, op):
    x, mask, level = split_case(r)
    return Op(op, {"X": x, "Mask": mask}, {"level": level}, ["OutTrue", "OutFalse"], pir=False)


@cases("merge_lod_tensor", "merge_lod_tensor_infer")
def merge(r, op):
    depth, level = r.choice((0, 0), (1, 0), (2, 0), (1, 1))
    mask = r.rng.permutation([True, False, *r.bools([r.integer(1, 2)])])[:, None]
    inputs = {
        "X": Lod(r.floats([len(mask), 1]), [[0, 1, len(mask)], list(range(len(mask) + 1))]),
        "Mask": mask,
        "InTrue": nested(r, mask.sum(), depth, 2),
        "InFalse": nested(r, (~mask).sum(), depth, 2),
    }
    return Op(op, inputs, {"level": level}, pir=False)


def if_else(x, mask):
    """What Paddle 1's IfElse makes. A branch with no rows does not run."""
    mask = mask.reshape([-1, 1])
    sides = {"OutTrue": variable(), "OutFalse": variable()}
    append("split_lod_tensor", {"X": x, "Mask": mask}, sides, level=0)
    results = {"InTrue": variable(), "InFalse": variable()}
    for rows, result, op in zip(sides.values(), results.values(), ("tanh", "square"), strict=True):
        with paddle.static.nn.control_flow.ConditionalBlock([mask]).block():
            apply("assign", apply(op, rows), out=result)
    inputs = {"X": mask, "Mask": mask, **results}
    return append("merge_lod_tensor", inputs, {"Out": variable()}, level=0)


@cases("merge_lod_tensor")
def branches(r, op):
    mask = np.array(r.choice([1, 0, 1], [0, 0, 0], [1, 1, 1]), bool)[:, None]
    return Fn(if_else, r.floats([3, 2]), mask, legacy=True, pir=False, dynamic=True)


@cases("refused")
def refused(r, _):
    x, mask = r.floats([3, 2]), np.array([[True], [False]])
    merged = {"X": mask, "Mask": mask, "InTrue": x[:1]}
    return r.choice(
        Op(
            "split_lod_tensor",
            {"X": x, "Mask": mask},
            outputs=["OutTrue"],
            error="has 3 rows, not 2",
        ),
        Op("merge_lod_tensor", merged | {"InFalse": x}, error="InFalse has 3 rows, not 1"),
        Op("merge_lod_tensor", merged | {"InFalse": x[:1, :1]}, error="do not join"),
    )
