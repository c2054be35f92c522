import numpy as np
from oracle import Lod, Op, cases


def packed_table(r, rows, words):
    levels = r.ints([rows, words, 4], 0, 255, "uint8")
    levels[..., 3] = np.clip(levels[..., 3] & 127, 1, 126) | levels[..., 3] & 128  # never a NaN
    ranges = r.floats([rows, 1], -2, 0), r.floats([rows, 1], 0, 2)
    return np.concatenate([*ranges, levels.view(np.float32)[..., 0]], 1)


@cases("lookup_table_dequant")
def lookup(r, op):
    ids = r.ints([3, *r.choice([], [2]), 1], 0, 2)
    inputs = {"W": packed_table(r, 3, r.choice(1, 2)), "Ids": r.choice(ids, Lod(ids, [[0, 1, 3]]))}
    return Op(op, inputs, {"padding_idx": r.choice(-1, int(ids.flat[0]))})


@cases("lookup_table_dequant")
def bad_id(r, op):
    inputs = {"W": packed_table(r, 3, 1), "Ids": np.int64([[r.choice(-1, 3)]])}
    return Op(op, inputs, error="id of lookup_table_dequant")


@cases("dequantize_log")
def logarithmic(r, op):
    x = np.int8([[-128, -1, 0, 127], r.integers(4, -128, 127)])
    return Op(op, {"X": x, "Dict": r.floats([128], 0, 4)})
