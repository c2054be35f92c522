import numpy as np
import paddle
import paddle.nn.functional as F
from oracle import Fn, Op, Weight, cases


def draw_sampling(r):
    rank, batch = r.choice(2, 2, 3), r.choice(1, 2)
    x = r.floats([batch, r.integer(1, 2), *r.integers(rank, 1, 5 - rank)])
    # The offset keeps points off the borders between pixels, where rounding error would decide.
    grid = r.floats([batch, *r.integers(rank, 1, 2), rank], -2.5, 2.5) + np.float32(3e-4)
    settings = {
        "mode": r.choice("bilinear", "nearest"),
        "padding_mode": r.choice("zeros", "border", "reflection"),
        "align_corners": r.flag(),
    }
    return x, grid, settings


@cases("grid_sampler")
def sampling(r, op):
    x, grid, attrs = draw_sampling(r)
    if x.ndim == 5:  # where Paddle 2.6 forgets to round, and Paddle 3 does not
        attrs["mode"] = "bilinear"
    return Op(op, {"X": x, "Grid": grid}, attrs, ["Output"])


@cases("grid_sampler")
def exported_sampling(r, op):
    x, grid, settings = draw_sampling(r)
    return Fn(lambda x, grid: F.grid_sample(x, grid, **settings), x, grid)


@cases("grid_sampler")
def halfway(r, op):
    x = r.floats([1, 1, 1, 5])
    grid = np.array([[[[-0.75, 0], [-0.25, 0], [0.25, 0], [0.75, 0]]]], "float32")
    return Fn(lambda x, grid: F.grid_sample(x, grid, "nearest"), x, grid, legacy=True)


def draw_affine(r):
    rank, batch = r.choice(2, 3), r.choice(1, 2)
    return r.floats([batch, rank, rank + 1]), [batch, 3, *r.integers(rank, 2, 5 - rank)]


@cases("affine_grid")
def affine(r, op):
    theta, shape = draw_affine(r)
    inputs, attrs = {"Theta": theta}, {"align_corners": r.flag(), "use_cudnn": False}
    if r.flag():
        attrs["output_shape"] = shape
    else:
        inputs["OutputShape"] = np.array(shape, "int32")
    return Op(op, inputs, attrs, ["Output"])


@cases("affine_grid")
def exported_affine(r, op):
    return Fn(F.affine_grid, *draw_affine(r), r.flag())


def draw_deformable(r):
    groups, moving, batch = r.choice(1, 2), r.choice(1, 2), r.choice(1, 2)
    window, strides, dilations = (r.integers(2, 1, 2) for _ in range(3))
    paddings, sizes = r.integers(2, 0, 1), r.integers(2, 3, 3)
    axes = zip(sizes, paddings, dilations, window, strides, strict=True)
    out = [(n + 2 * p - d * (k - 1) - 1) // s + 1 for n, p, d, k, s in axes]
    points = moving * window[0] * window[1]
    inputs = {
        "Input": r.floats([batch, 2, *sizes]),
        "Offset": r.floats([batch, 2 * points, *out]),
        "Filter": r.floats([2, 2 // groups, *window]),
        "Mask": r.floats([batch, points, *out], 0, 1),
    }
    attrs = {"strides": strides, "paddings": paddings, "dilations": dilations}
    return inputs, attrs | {"deformable_groups": moving, "groups": groups}


@cases("deformable_conv", "deformable_conv_v1")
def deformable(r, op):
    inputs, attrs = draw_deformable(r)
    if op.endswith("v1"):
        del inputs["Mask"]
    return Op(op, inputs, attrs | {"im2col_step": 1}, ["Output"])


@cases("deformable_conv")
def exported_deformable(r, op):
    inputs, attrs = draw_deformable(r)

    def convolve(x, offset, weights, mask=None):
        return paddle.vision.ops.deform_conv2d(x, offset, weights, None, *attrs.values(), mask)

    masks = [inputs["Mask"]] if r.flag() else []
    return Fn(convolve, inputs["Input"], inputs["Offset"], Weight(inputs["Filter"]), *masks)
