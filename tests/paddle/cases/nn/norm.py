import numpy as np
import paddle
import paddle.nn.functional as F
from cases._unexported import unexported
from oracle import Fn, Op, Weight, cases


def image(r, layout, channels, min_rank=2):
    shape = r.integers(r.integer(min_rank, 5) - 1, 2, 3)
    shape.insert(len(shape) if layout == "NHWC" else 1, channels)
    return r.floats(shape)


def affine(r, size):
    return {"Scale": r.choice(r.floats([size]), None), "Bias": r.choice(r.floats([size]), None)}


def weights(r, size, count=2):
    return [Weight(r.floats([size], 0.1, 2)) for _ in range(count)]


def stored(r, channels):
    return {name: r.floats([channels], 0.1, 2) for name in ("Scale", "Bias", "Mean", "Variance")}


@cases("batch_norm")
def batch_norm(r, op):
    layout, channels = r.choice("NCHW", "NHWC"), r.integer(1, 3)
    attrs = {"data_layout": layout, "epsilon": r.real(0, 0.001), "is_test": True}
    attrs |= {"use_global_stats": r.flag(), "trainable_statistics": r.flag()}
    inputs = {"X": image(r, layout, channels, 3), **stored(r, channels)}
    updated = {"MeanOut": "Mean", "VarianceOut": "Variance"}
    return Op(op, inputs, attrs, ["Y"], ["ReserveSpace"], updated)


@cases("batch_norm")
def batch_norm_exported(r, op):
    layout, channels = r.choice("NCHW", "NHWC"), r.integer(1, 3)
    parameters = weights(r, channels, r.choice(4, 2))
    parameters += [None] * (4 - len(parameters))
    return Fn(F.batch_norm, image(r, layout, channels), *parameters, False, 0.9, 0.01, layout)


@cases("sync_batch_norm")
def sync_batch_norm(r, op):
    x, p = r.floats([2, 3]), stored(r, 3)
    y = (x - p["Mean"]) / np.sqrt(p["Variance"] + 1e-5) * p["Scale"] + p["Bias"]
    if r.flag():
        inputs = {name.lower(): array for name, array in {"X": x, **p}.items()}
        attrs = {"epsilon": 1e-5, "momentum": 0.9, "data_format": "NCHW", "is_test": True}
        attrs |= {"use_global_stats": False, "trainable_statistics": False}
        outputs = ["out", "mean_out", "variance_out", "saved_mean", "saved_variance"]
        return unexported("sync_batch_norm_", inputs, attrs, outputs, y)
    return Op(op, {"X": x, **p}, {"data_layout": "AnyLayout"}, expect={"Y": y})


@cases("batch_norm")
def refused(r, op):
    return Op(op, {"X": r.floats([2, 3]), **stored(r, 2)}, outputs=["Y"], error="size of Scale")


@cases("layer_norm")
def layer_norm(r, op):
    x = r.floats(r.shape(2), dtype="float32") + r.choice(0, 10)
    axis = r.integer(1, x.ndim - 1)
    attrs = {"begin_norm_axis": axis, "epsilon": r.choice(0.001, 0.0005)}
    return Op(op, {"X": x, **affine(r, int(np.prod(x.shape[axis:])))}, attrs, ["Y"])


@cases("layer_norm")
def layer_norm_exported(r, op):
    x = r.floats(r.shape(2))
    return Fn(F.layer_norm, x, [x.shape[-1]], *weights(r, x.shape[-1], r.choice(0, 2)))


@cases("group_norm")
def group_norm(r, op):
    layout, groups = r.choice("NCHW", "NHWC"), r.integer(1, 3)
    channels = groups * r.integer(1, 2)
    attrs = {"groups": groups, "data_layout": layout, "epsilon": r.choice(0.001, 0.0005)}
    return Op(op, {"X": image(r, layout, channels, 3), **affine(r, channels)}, attrs, ["Y"])


@cases("group_norm")
def group_norm_exported(r, op):
    layout = r.choice("NCHW", "NHWC")
    x = r.floats([2, 4, 2, 4])
    return Fn(lambda x, *p: F.group_norm(x, 2, 0.01, *p, layout), x, *weights(r, 4))


@cases("instance_norm")
def instance_norm(r, op):
    channels = r.integer(1, 3)
    x = image(r, "NCHW", channels, 3)
    if r.flag():
        return Fn(F.instance_norm, x, None, None, *weights(r, channels), True, 0.9, 0.01)
    return Op(op, {"X": x, **affine(r, channels)}, {"epsilon": 0.001}, ["Y"])


@cases("affine_channel")
def affine_channel(r, op):
    layout, channels = r.choice("NCHW", "NHWC"), r.integer(1, 3)
    inputs = {"Scale": r.floats([channels]), "Bias": r.floats([channels])}
    return Op(op, {"X": image(r, layout, channels), **inputs}, {"data_layout": layout})


@cases("rms_norm")
def rms_norm(r, op):
    x = r.floats(r.shape(2))
    rank = r.choice(1, 2)
    scale = r.floats(x.shape[-rank:])
    y = x / np.sqrt((x * x).mean(tuple(range(-rank, 0)), keepdims=True) + 0.01) * scale
    attrs = {"normalized_shape": list(scale.shape), "epsilon": 0.01}
    if r.flag():
        return unexported(
            op, {"x": x, "scale": scale}, attrs, ["y", "invvar"], y, doubles=["epsilon"]
        )
    return Op(op, {"X": x, "Scale": scale}, attrs, expect={"Y": y})


@cases("lrn")
def lrn(r, op):
    attrs = {"n": r.choice(1, 3, 5), "k": r.real(1, 2), "alpha": r.real(0, 1), "beta": r.real(0, 1)}
    attrs["data_format"] = r.choice("NCHW", "NHWC", "AnyLayout")
    return Op(op, {"X": r.floats(r.shape(4, 4, 3))}, attrs)


@cases("norm")
def unit_length(r, op):
    x = r.floats(r.shape(1))
    return Op(op, {"X": x}, {"axis": r.axis(x.ndim), "epsilon": r.real(0, 0.1)}, ["Out", "Norm"])


@cases("norm")
def unit_length_exported(r, op):
    axis = r.integer(0, 1)
    return Fn(lambda x: paddle._C_ops.norm(x, axis, 0.01, False)[0], r.floats([2, 3]))
