"""Draws that the ops on sequences share."""

import numpy as np
from oracle import Lod


def sequences(r, *row, shortest=1, dtype="float32", offsets=None):
    offsets = offsets or r.lod(shortest=shortest)
    if offsets[-1] == 0:
        offsets = [*offsets, 1]
    return Lod(r.tensor([offsets[-1], *row], dtype), [offsets])


def offsets_of(lengths):
    return [0, *np.cumsum(lengths).tolist()]


def nested(r, count, depth, *row, shortest=1, dtype="float32"):
    """`count` sequences with this many levels of LoD, or rows if that is 0."""
    levels = []
    for _ in range(depth):
        lengths = r.integers(count, shortest, 3 if depth == 1 else 2)
        lengths[r.integer(0, count - 1)] += 1
        levels.append(offsets_of(lengths))
        count = levels[-1][-1]
    return Lod(r.tensor([count, *row], dtype), levels)
