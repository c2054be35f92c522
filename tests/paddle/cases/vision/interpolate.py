import numpy as np
import paddle.nn.functional as F
from oracle import Fn, Op, cases

RANKS = {"linear": 1, "bilinear": 2, "bicubic": 2, "trilinear": 3, "nearest": 2}
SCALES = (0.5, 0.7, 1.1, 1.5, 2.0)


def draw(r, method, may_be_volume):
    rank = 3 if method == "nearest" and may_be_volume and r.flag() else RANKS[method]
    sizes, channels, last = r.integers(rank, 2, 6 - rank), r.integer(1, 2), r.flag()
    shape = [1, *sizes, channels] if last else [1, channels, *sizes]
    return shape, last, r.integers(rank, 1, 7 - rank)


@cases(*(f"{method}_interp{version}" for method in RANKS for version in ("", "_v2")))
def resize(r, op):
    method, is_v2 = op.split("_")[0], op.endswith("_v2")
    shape, last, target = draw(r, method, is_v2)
    # Paddle's weights are only as exact as float32, which the float64 tolerance would reveal.
    dtype = r.choice("float32", "float64") if method == "nearest" else "float32"
    inputs = {"X": r.floats(shape, dtype=dtype)}
    attrs = {
        "interp_method": method,
        "align_corners": r.flag(),
        "align_mode": r.choice(0, 1),
        "data_layout": "NHWC" if last else "NCHW",
    }
    scales = [SCALES[r.integer(0, 4)] for _ in target]
    source = r.choice("out_w", "scale", "Scale", "OutSize", "SizeTensor", "scale and OutSize")
    if source == "scale and OutSize":  # Paddle reads past its input unless the scale reaches
        scales = [3.0] * len(target)
    if source == "out_w":
        attrs |= dict(zip(["out_w", "out_h", "out_d"], reversed(target), strict=False))
    if source.startswith("scale"):
        attrs["scale"] = scales if is_v2 else scales[0]
    if source == "Scale":
        inputs["Scale"] = np.array(scales if is_v2 and r.flag() else scales[:1], "float32")
    if source.endswith("OutSize"):
        inputs["OutSize"] = np.array(target, "int32")
    if source == "SizeTensor":
        inputs["SizeTensor"] = [np.array([size], "int32") for size in target]
    return Op(op, inputs, attrs)


@cases("nearest_interp_v2")
def integers(r, op):
    x = r.tensor([1, 1, 2, 3], r.choice("uint8", "int32", "int64"))
    return Op(op, {"X": x}, {"interp_method": "nearest", "scale": [2.0, 1.5]})


@cases("nearest_interp_v2")
def inexact_scale(r, op):
    def resize(x):
        return F.interpolate(x, scale_factor=[1.0, 0.58])[:, :, :, -2:]

    return Fn(resize, r.ints([1, 1, 1, 50], dtype="float32"), legacy=True, dynamic=True)


@cases("bilinear_interp_v2")
def refused(r, op):
    attrs, error = r.choice(
        ({}, "size 0"),
        ({"scale": [1e30, 1.0]}, "would have size"),
        ({"scale": [2.0, 2.0], "interp_method": "trilinear"}, "does not apply"),
    )
    return Op(op, {"X": r.floats([1, 1, 2, 2])}, attrs, error=error)


@cases(*(f"{method}_interp_v2" for method in RANKS))
def exported(r, op):
    method = op.split("_")[0]
    shape, last, target = draw(r, method, True)
    axes = "DHW"[-len(target) :]
    settings = {
        "mode": method,
        "align_corners": method != "nearest" and r.flag(),
        "align_mode": r.choice(0, 1),
        "data_format": f"N{axes}C" if last else f"NC{axes}",
    }
    x = r.floats(shape)
    source = r.choice("size", "scale_factor", "tensor")
    if source == "tensor":
        return Fn(lambda x, size: F.interpolate(x, size, **settings), x, np.array(target, "int32"))
    settings[source] = target if source == "size" else [SCALES[r.integer(0, 4)] for _ in target]
    return Fn(lambda x: F.interpolate(x, **settings), x)


@cases("interp_antialias")
def antialiased(r, op):
    sizes, last = r.integers(2, 2, 7), r.flag()
    settings = {
        "mode": r.choice("bilinear", "bicubic"),
        "align_corners": r.flag(),
        "align_mode": r.choice(0, 1),
        "data_format": "NHWC" if last else "NCHW",
    }
    if r.flag():
        settings["size"] = r.integers(2, 1, 5)
    else:
        settings["scale_factor"] = [SCALES[r.integer(0, 3)] for _ in sizes]
    x = r.floats([1, *sizes, 2] if last else [1, 2, *sizes])
    return Fn(lambda x: F.interpolate(x, antialias=True, **settings), x)
