"""Draws that the detection ops share."""

import numpy as np

VARIANCES = [0.1, 0.1, 0.2, 0.2]


def boxes(r, shape, side=1.0):
    """Rectangles that often overlap, in a square of this side."""
    corner = r.floats([*shape, 2], 0, 0.4 * side)
    return np.concatenate([corner, corner + r.floats([*shape, 2], 0.2 * side, 0.6 * side)], -1)


def counts(offsets):
    return np.diff(offsets).astype("int32")
