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
