import numpy as np
import paddle
from cases._sequences import offsets_of, sequences
from oracle import Fn, Lod, Op, cases


@cases("sequence_expand")
def expand(r, op):
    inner = offsets_of(r.integers(3, 1, 3))
    levels = r.choice([inner], [[0, 1, 3], inner])
    level = r.choice(-1, 0)
    count = len(levels[level]) - 1
    x = sequences(r, 2, offsets=offsets_of(r.integers(count, 1, 2)))
    x = r.choice(x, r.floats([count, 2]))
    return Op(op, {"X": x, "Y": Lod(r.floats([inner[-1], 1]), levels)}, {"ref_level": level})


@cases("sequence_expand")
def expand_rows_of_a_sum(r, op):
    """In Paddle a sum has the LoD of its first term, and here that is none."""

    def function(rows, ragged, y):
        return paddle.static.nn.sequence_expand(paddle.add_n([rows, ragged]), y)

    ragged = Lod(r.floats([3, 2]), r.choice([[0, 1, 3]], [[0, 2], [0, 1, 3]]))
    y = sequences(r, 1, offsets=offsets_of(r.integers(3, 1, 2)))
    return Fn(function, r.floats([3, 2]), ragged, y, legacy=True, pir=False)


@cases("sequence_expand_as")
def expand_as(r, op):
    y = sequences(r, 1, shortest=0)
    return Op(op, {"X": r.floats([len(y.offsets[0]) - 1, 2]), "Y": y})


@cases("sequence_reverse")
def reverse(r, op):
    x = sequences(r, *r.shape(1, 2, 2), shortest=0, dtype=r.choice("float32", "int64"))
    return Op(op, {"X": x}, outputs=["Y"])


@cases("sequence_concat")
def concat(r, op):
    count = r.integer(1, 3)
    parts = [offsets_of(r.integers(count, 1, 3)) for _ in range(r.choice(2, 3))]
    return Op(op, {"X": [sequences(r, 2, offsets=offsets) for offsets in parts]})


@cases("sequence_reshape")
def reshape(r, op):
    x = sequences(r, 4, offsets=[2 * offset for offset in r.lod(longest=2)])
    return Op(op, {"X": x}, {"new_dim": r.choice(1, 2, 4, 8)})


@cases("sequence_pad")
def pad(r, op):
    x = sequences(r, 2, shortest=0)
    inputs = {"X": x, "PadValue": r.floats(r.choice([1], [2]))}
    return Op(op, inputs, {"padded_length": r.choice(-1, 5)}, outputs=["Out", "Length"])


@cases("sequence_unpad")
def unpad(r, op):
    count = r.integer(1, 3)
    return Op(op, {"X": r.floats([count, 3, *r.choice([], [2])]), "Length": r.ints([count], 1, 3)})


@cases("sequence_slice")
def slices(r, op):
    count = r.integer(1, 3)
    x = sequences(r, 2, offsets=offsets_of(r.integers(count, 3, 4)))
    return Op(op, {"X": x, "Offset": r.ints([count, 1], 0, 1), "Length": r.ints([count, 1], 1, 2)})


@cases("sequence_enumerate")
def windows(r, op):
    x = sequences(r, 1, shortest=0, dtype=r.choice("int32", "int64"))
    return Op(op, {"X": x}, {"win_size": r.choice(2, 3), "pad_value": r.choice(0, -1)})


@cases("lod_reset")
def lod_reset_of_no_rows(r, op):
    return Op(op, {"X": r.floats([0, 2]), "Y": Lod(r.floats([0, 1]), [[0, 2], [0, 0, 0]])})


@cases("lod_reset")
def lod_reset(r, op):
    offsets = r.lod()
    x = r.floats([offsets[-1], 2])
    source = r.choice("attribute", "lod", "data", "append")
    if source == "append":
        attrs = {"target_lod": list(range(offsets[-1] + 1)), "append": True}
        return Op(op, {"X": Lod(x, [offsets])}, attrs)
    y = {"lod": sequences(r, 1, offsets=offsets), "data": np.int32(offsets)}.get(source)
    return Op(op, {"X": x, "Y": y}, {"target_lod": offsets if y is None else None})


@cases("sequence_slice")
def refused(r, op):
    x = Lod(r.floats([3, 2]), [[0, 1, 3]])
    window = {"Offset": np.int64([[0], [1]]), "Length": np.int64([[1], [2]])}
    return r.choice(
        Op(op, {"X": x, **window}, error="not in a sequence of 2"),
        Op("sequence_reshape", {"X": x}, {"new_dim": 3}, error="not a multiple of new_dim"),
        Op("sequence_unpad", {"X": x.array, "Length": np.int64([1, 3, 1])}, error="length 3"),
        Op("lod_reset", {"X": x}, {"target_lod": [0, 2]}, error="last offset"),
    )
