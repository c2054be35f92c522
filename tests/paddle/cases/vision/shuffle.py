import numpy as np
import paddle.nn.functional as F
from oracle import Fn, Op, cases


@cases("pixel_shuffle", "pixel_unshuffle", "channel_shuffle", "shuffle_channel")
def shuffle(r, op):
    factor, (n, c, h, w) = r.choice(2, 3), r.integers(4, 1, 2)
    attr, shape = {
        "pixel_shuffle": ("upscale_factor", [n, c * factor**2, h, w]),
        "pixel_unshuffle": ("downscale_factor", [n, c, h * factor, w * factor]),
        "channel_shuffle": ("groups", [n, (c + 1) * factor, h, w]),
        "shuffle_channel": ("group", [n, (c + 1) * factor, h, w]),
    }[op]
    x, attrs = r.floats(shape), {attr: factor}
    if op != "shuffle_channel" and r.flag():
        x, attrs["data_format"] = x.transpose(0, 2, 3, 1), "NHWC"
    return Op(op, {"X": x}, attrs)


@cases("temporal_shift")
def shift(r, op):
    frames, layout = r.integer(1, 3), r.choice("NCHW", "NHWC")
    x = r.floats([frames * r.integer(1, 2), r.integer(3, 8), 1, 2])
    attrs = {"seg_num": frames, "shift_ratio": r.choice(0.25, 0.4), "data_format": layout}
    return Op(op, {"X": x if layout == "NCHW" else x.transpose(0, 2, 3, 1)}, attrs)


@cases("pixel_shuffle")
def refused(r, op):
    x = r.floats([1, 3, 2, 2])
    return Op(op, {"X": x}, {"upscale_factor": 2}, error="not a multiple of 4")


@cases("pixel_shuffle")
def exported(r, op):
    function = r.choice(
        lambda x: F.temporal_shift(x.reshape([2, 4, 1, 2]), 2),
        lambda x: (F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 2), F.channel_shuffle(x, 2)),
    )
    return Fn(function, r.floats([1, 4, 2, 2]))


@cases("space_to_depth")
def reorg(r, op):
    """Paddle 2.6 has dropped it."""
    n, side = r.choice((2, 2), (1, 3))
    c, h, w = r.choice(1, 2) * side**2, side, side * (4 - side)
    x = r.ints([n, c, h, w], 0, 99, r.choice("float32", "int64"))
    spread = np.zeros([n, c // side**2, h * side, w * side], x.dtype)
    for k in range(c):
        offset, channel = divmod(k, c // side**2)
        spread[:, channel, offset // side :: side, offset % side :: side] = x[:, k]
    expect = {"Out": spread.reshape(n, c * side**2, h // side, w // side)}
    return Op(op, {"X": x}, {"blocksize": side}, expect=expect)
