import numpy as np
from cases._sequences import offsets_of, sequences
from oracle import Lod, Op, cases


def ragged_images(r, channels, shortest):
    heights, widths = [3, r.integer(shortest, 2)], [r.integer(2, 4), r.integer(shortest, 3)]
    sizes = channels * np.multiply(heights, widths)
    lengths = {"X": sizes, "ROW": heights, "COLUMN": widths}
    return {slot: sequences(r, 1, offsets=offsets_of(each)) for slot, each in lengths.items()}


@cases("match_matrix_tensor")
def match_matrix(r, op):
    count, width, channels = r.integer(1, 3), r.integer(1, 3), r.choice(1, 2)
    x, y = (sequences(r, width, offsets=offsets_of(r.integers(count, 1, 3))) for _ in range(2))
    return Op(op, {"X": x, "Y": y, "W": r.floats([width, channels, width])}, {"dim_t": channels})


@cases("var_conv_2d")
def conv(r, op):
    attrs = {"InputChannel": r.choice(1, 2), "OutputChannel": r.choice(1, 2)}
    attrs |= {"KernelH": r.choice(1, 2, 3), "KernelW": r.choice(1, 2, 3)}
    attrs |= {"StrideH": r.choice(1, 2), "StrideW": r.choice(1, 2)}
    taps = attrs["InputChannel"] * attrs["KernelH"] * attrs["KernelW"]
    inputs = ragged_images(r, attrs["InputChannel"], r.choice(0, 1))
    return Op(op, inputs | {"W": r.floats([attrs["OutputChannel"], taps])}, attrs, pir=False)


@cases("sequence_topk_avg_pooling")
def topk_average(r, op):
    """Paddle 2.6 has dropped it."""
    channels, topks = r.choice(1, 2), r.choice([2], [1, 3, 5])
    inputs = ragged_images(r, channels, r.choice(0, 1))
    if r.flag():
        inputs["X"].array = inputs["X"].array.round()
    heights, widths = (np.diff(inputs[slot].offsets[0]) for slot in ("ROW", "COLUMN"))
    rows = []
    for i, image in enumerate(np.split(inputs["X"].array, inputs["X"].offsets[0][1:-1])):
        ranked = -np.sort(-image.reshape(channels, heights[i], widths[i]))
        means = np.stack([ranked[..., :k].sum(-1) / k for k in topks], -1)
        rows.append(means.transpose(1, 0, 2).reshape(heights[i], channels * len(topks)))
    expect = {"Out": Lod(np.concatenate(rows), inputs["ROW"].offsets)}
    return Op(op, inputs, {"channel_num": channels, "topks": topks}, expect=expect)


@cases("var_conv_2d")
def wrong_sizes(r, op):
    inputs = ragged_images(r, 1, 1) | {"W": r.floats([1, 2])}
    return Op(op, inputs, {"InputChannel": 2}, error="elements in image 0 of X")
