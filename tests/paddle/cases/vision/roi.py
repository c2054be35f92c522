import numpy as np
from cases._boxes import boxes, counts
from oracle import Fn, Lod, Op, cases
from paddle.vision import ops


@cases("roi_align", "roi_pool", "psroi_pool")
def regions(r, op):
    offsets = r.lod(2, 0, 2) if r.flag() else [0, 2]
    offsets[-1] += 1
    scale = r.choice(1.0, 0.25)
    rois = (boxes(r, [offsets[-1]], r.choice(1, 5, 20)) - r.choice(0, 3)) / np.float32(scale)
    inputs = {"X": r.floats([len(offsets) - 1, r.integer(1, 2), 3, 4])}
    if r.flag():
        inputs["ROIs"] = Lod(rois, [offsets])
    else:
        inputs |= {"ROIs": rois, "RoisNum": counts(offsets)}
    attrs = {
        "pooled_height": r.integer(1, 2),
        "pooled_width": r.integer(1, 3),
        "spatial_scale": scale,
    }
    if op == "psroi_pool":
        batch, attrs["output_channels"] = len(offsets) - 1, 2
        channels = attrs["output_channels"] * attrs["pooled_height"] * attrs["pooled_width"]
        inputs["X"] = r.floats([batch, channels, 2, 3])
    if op == "roi_align":
        attrs |= {"sampling_ratio": r.choice(-1, 0, 2), "aligned": r.flag()}
    return Op(op, inputs, attrs)


@cases("roi_pool")
def region_with_nan(r, op):
    x = r.floats([1, 1, 1, 3])
    x[..., r.choice(0, 1, 2)] = np.nan
    return Op(op, {"X": x, "ROIs": np.float32([[0, 0, 2, 0]]), "RoisNum": np.int32([1])})


@cases("roi_align")
def miscounted_regions(r, op):
    given, error = r.choice(([3], "are left"), ([1], "no image"), ([1, 1], "number of images"))
    inputs = {"X": r.floats([1, 1, 2, 2]), "ROIs": boxes(r, [2]), "RoisNum": np.int32(given)}
    return Op(op, inputs, error=error)


@cases("roi_align", "roi_pool")
def exported(r, op):
    return Fn(getattr(ops, op), r.floats([2, 1, 3, 4]), boxes(r, [3], 8), np.int32([1, 2]), 2, 0.5)


@cases("psroi_pool")
def exported_sensitive(r, op):
    return Fn(ops.psroi_pool, r.floats([1, 8, 2, 2]), boxes(r, [2], 6), np.int32([2]), 2, 0.5)
