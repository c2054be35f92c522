import numpy as np
import paddle
import paddle.nn.functional as F
from cases._tensors import data, given
from oracle import Fn, Op, cases


@cases("transpose", "transpose2")
def transpose(r, op):
    x = r.tensor(r.shape(0, 5, 3, empty=True), r.choice("float32", "int64", "bool"))
    return Op(op, {"X": x}, {"axis": r.axes(x.ndim, x.ndim)})


@cases("flip", "reverse")
def flip(r, op):
    x = data(r, r.shape(1, 4, 3))
    return Op(op, {"X": x}, {"axis": r.axes(x.ndim)})


@cases("expand_v2")
def expand(r, op):
    shape = r.shape(0, 4, 3)
    x = data(r, r.broadcast_from(shape), "int64", "bool")
    if x.ndim and r.flag():
        shape[-r.integer(1, x.ndim)] = -1
    inputs, attrs = given(r, "shape", shape, "Shape", "expand_shapes_tensor")
    return Op(op, {"X": x} | inputs, attrs)


@cases("expand_as_v2")
def expand_as(r, op):
    shape = r.shape(1, 4, 3)
    inputs = {"X": r.floats(r.broadcast_from(shape)), "Y": r.choice(None, r.floats(shape))}
    return Op(op, inputs, {"target_shape": shape})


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


@cases("diagonal")
def diagonal(r, op):
    x = data(r, r.shape(2, 4, 3))
    first, second = r.axes(x.ndim, 2)
    return Op(op, {"Input": x}, {"offset": r.integer(-2, 2), "axis1": first, "axis2": second})


@cases("diag_v2")
def diag(r, op):
    x = data(r, r.choice([], r.shape(1, 1), r.integers(2, 3, 4)))
    return Op(op, {"X": x}, {"offset": r.integer(-2, 2), "padding_value": r.choice(0.0, 8.0)})


@cases("diag")
def first_diag(r, op):
    x = data(r, r.shape(1, 1))
    return Op(op, {"Diagonal": x}, expect={"Out": np.diag(x)})


@cases("diag_embed")
def diag_embed(r, op):
    x = data(r, r.shape(1, 3, 2))
    first, second = r.axes(x.ndim + 1, 2)
    return Op(op, {"Input": x}, {"offset": r.integer(-1, 1), "dim1": first, "dim2": second})


@cases("fill_diagonal_tensor")
def fill_diagonal(r, op):
    x, offset = r.floats(r.integers(r.integer(2, 3), 2, 4)), r.integer(-1, 1)
    first, second = r.permutation(x.ndim)[:2]
    y = r.floats(x.diagonal(offset, first, second).shape)
    inputs = {"X": x, "Y": y.reshape(-1, y.shape[-1])}
    return Op(op, inputs, {"offset": offset, "dim1": first, "dim2": second})


@cases("transpose2")
def refused(r, op):
    x = r.floats([1, 3, 2, 2])
    return r.choice(
        Op(op, {"X": x}, {"axis": [0, 1, 2, -2]}, error="twice"),
        Op("flip", {"X": x}, {"axis": [4]}, error="out of range"),
        Op("expand_v2", {"X": x}, {"shape": [1, 6, 2, 2]}, error="cannot expand axis 1"),
        Op("pixel_shuffle", {"X": x}, {"upscale_factor": 2}, error="not a multiple of 4"),
    )


@cases("transpose2")
def exported(r, op):
    function = r.choice(
        lambda x: x.transpose([0, 2, -1, 1]),
        lambda x: F.temporal_shift(x.reshape([2, 4, 1, 2]), 2),
        lambda x: x.flip([1, -1]),
        lambda x: x[:, :1].expand([paddle.shape(x)[0], 2, -1, -1]),
        lambda x: x[:, :, :1].expand_as(x),
        lambda x: (F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 2), F.channel_shuffle(x, 2)),
        lambda x: (x.diagonal(1, 2, 1), paddle.diag(x[0, 0], -1), paddle.diag_embed(x[0, 0], 1)),
    )
    return Fn(function, r.floats([1, 4, 2, 2]))
