import numpy as np
import paddle
from oracle import Fn, Lod, Op, cases
from paddle.vision import ops

VARIANCES = [0.1, 0.1, 0.2, 0.2]


def boxes(r, shape, side=1.0):
    """Rectangles that often overlap, in a square of this side."""
    corner = r.floats([*shape, 2], 0, 0.4 * side)
    return np.concatenate([corner, corner + r.floats([*shape, 2], 0.2 * side, 0.6 * side)], -1)


def counts(offsets):
    return np.diff(offsets).astype("int32")


def draw_priors(r):
    feature, image = r.floats([1, 1, *r.integers(2, 1, 2)]), r.floats([1, 1, *r.integers(2, 4, 6)])
    step_w, step_h = r.choice((0.0, 0.0), (2.0, 3.5))
    attrs = {"variances": VARIANCES, "clip": r.flag(), "step_w": step_w, "step_h": step_h}
    return {"Input": feature, "Image": image}, attrs | {"offset": r.choice(0.5, 0.2)}


@cases("prior_box")
def priors(r, op):
    inputs, attrs = draw_priors(r)
    sizes = [r.real(1, 3) for _ in range(r.integer(1, 2))]
    attrs |= {
        "min_sizes": sizes,
        "max_sizes": [size + 2 for size in sizes] if r.flag() else None,
        "aspect_ratios": r.choice([1.0], [2.0, 1.0, 0.5], [3.0]),
        "flip": r.flag(),
        "min_max_aspect_ratios_order": r.flag(),
    }
    return Op(op, inputs, attrs, ["Boxes", "Variances"])


@cases("density_prior_box")
def dense_priors(r, op):
    inputs, attrs = draw_priors(r)
    densities = r.choice([1, 2], [2], [3])
    attrs |= {
        "densities": densities,
        "fixed_sizes": [r.real(1, 3) for _ in densities],
        "fixed_ratios": r.choice([1.0], [2.0, 0.7]),
        "flatten_to_2d": r.flag(),
    }
    return Op(op, inputs, attrs, ["Boxes", "Variances"])


@cases("anchor_generator")
def anchors(r, op):
    attrs = {
        "anchor_sizes": [r.real(8, 64), 32.0],
        "aspect_ratios": r.choice([1.0], [0.5, 2.0]),
        "stride": r.choice([16.0, 16.0], [4.0, 7.0]),
        "variances": VARIANCES,
        "offset": r.choice(0.5, 0.0),
    }
    return Op(
        op, {"Input": r.floats([1, 1, *r.integers(2, 1, 2)])}, attrs, ["Anchors", "Variances"]
    )


@cases("box_coder")
def coder(r, op):
    rows, columns = r.integers(2, 1, 3)
    encodes, axis = r.flag(), r.choice(0, 1)
    count = rows if axis == 1 and not encodes else columns
    target = boxes(r, [rows]) if encodes else r.floats([rows, columns, 4])
    variance = r.choice("tensor", "attribute", "none")
    inputs = {
        "PriorBox": boxes(r, [count]),
        "PriorBoxVar": r.floats([count, 4], 0.1, 1) if variance == "tensor" else None,
        "TargetBox": Lod(target, [[0, rows]]) if r.flag() else target,
    }
    attrs = {
        "code_type": "encode_center_size" if encodes else "decode_center_size",
        "box_normalized": r.flag(),
        "axis": axis,
        "variance": VARIANCES if variance == "attribute" else None,
    }
    return Op(op, inputs, attrs, ["OutputBox"])


@cases("box_clip")
def clip(r, op):
    offsets = r.lod()
    rows = r.floats([offsets[-1], *r.choice([], [2]), 4], -3, 12)
    info = np.hstack(
        [r.floats([len(offsets) - 1, 2], 5, 9), r.floats([len(offsets) - 1, 1], 0.5, 2)]
    )
    return Op(op, {"Input": Lod(rows, [offsets]), "ImInfo": info}, {}, ["Output"])


@cases("iou_similarity")
def iou(r, op):
    inputs = {
        "X": boxes(r, [r.integer(1, 3)], 4),
        "Y": boxes(r, [r.integer(1, 3)], 4) + r.choice(0, 2),
    }
    return Op(op, inputs, {"box_normalized": r.flag()})


def draw_yolo(r):
    batch, count, classes, aware = r.choice(1, 2), r.integer(1, 2), r.integer(1, 2), r.flag()
    x = r.floats([batch, count * (5 + classes + aware), *r.integers(2, 1, 2)])
    attrs = {
        "anchors": r.integers(2 * count, 4, 30),
        "class_num": classes,
        "conf_thresh": r.choice(0.01, 0.4),
        "downsample_ratio": r.choice(8, 32),
        "clip_bbox": r.flag(),
        "scale_x_y": r.choice(1.0, 1.2),
        "iou_aware": aware,
        "iou_aware_factor": r.choice(0.5, 0.3),
    }
    return x, r.ints([batch, 2], 20, 60, "int32"), attrs


@cases("yolo_box")
def yolo(r, op):
    x, sizes, attrs = draw_yolo(r)
    return Op(op, {"X": x, "ImgSize": sizes}, attrs, ["Boxes", "Scores"])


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


def draw_limits(r):
    return {
        "background_label": r.choice(0, -1, 1),
        "score_threshold": r.choice(0.05, 0.4, 1.0),
        "nms_top_k": r.choice(-1, 3),
        "keep_top_k": r.choice(-1, 2, 20),
        "normalized": r.flag(),
    }


def quadrilaterals(r, shape):
    """Rectangles turned about their centres."""
    angles = r.floats([*shape, 1], 0, 3) + np.array([0, 1, np.pi, np.pi + 1])
    corners = np.stack([np.cos(angles), np.sin(angles)], -1) + r.floats([*shape, 1, 2], 0, 1)
    return corners.reshape([*shape, 8]).round(3).astype("float32")


@cases("multiclass_nms", "multiclass_nms2", "multiclass_nms3")
def multiclass(r, op):
    classes, count, batch = r.integer(2, 3), r.integer(1, 5), r.choice(1, 2)
    attrs = draw_limits(r) | {"nms_threshold": r.choice(0.3, 0.7), "nms_eta": r.choice(1.0, 0.7)}
    form = r.choice("shared", "shared", "polygons", "by class")
    if form == "by class":
        offsets = r.lod(2)
        inputs = {
            "BBoxes": boxes(r, [offsets[-1], classes]),
            "Scores": r.distinct([offsets[-1], classes]),
        }
        if op == "multiclass_nms3" and r.flag():
            inputs["RoisNum"] = counts(offsets)
        else:
            inputs = {slot: Lod(rows, [offsets]) for slot, rows in inputs.items()}
    else:
        shape = [batch, count]
        scores = r.distinct([batch, classes, count])
        inputs = {
            "BBoxes": boxes(r, shape, 4) if form == "shared" else quadrilaterals(r, shape),
            "Scores": scores.round(1) if r.flag() else scores,
        }
    outputs = ["Out", "Index", "NmsRoisNum"][: int(op[14:] or 1)]
    return Op(op, inputs, attrs, outputs)


def draw_matrix(r):
    classes, count, batch = r.integer(2, 3), r.integer(1, 5), r.choice(1, 2)
    attrs = draw_limits(r) | {
        "post_threshold": r.choice(0.0, 0.3),
        "use_gaussian": r.flag(),
        "gaussian_sigma": r.choice(2.0, 0.5),
    }
    return boxes(r, [batch, count], 4), r.distinct([batch, classes, count]), attrs


@cases("matrix_nms")
def matrix(r, op):
    bboxes, scores, attrs = draw_matrix(r)
    return Op(op, {"BBoxes": bboxes, "Scores": scores}, attrs, ["Out", "Index", "RoisNum"])


@cases("nms")
def plain_nms(r, op):
    attrs = {"iou_threshold": r.choice(0.1, 0.4)}
    return Op(op, {"Boxes": boxes(r, [r.integer(1, 8)])}, attrs, ["KeepBoxesIdxs"])


def draw_proposals(r):
    batch, kinds, rows, columns = r.choice(1, 2), *r.integers(3, 1, 2)
    inputs = {
        "Scores": r.distinct([batch, kinds, rows, columns]),
        "BboxDeltas": r.floats([batch, 4 * kinds, rows, columns], -1, 1),
        "ImShape": r.floats([batch, 2], 12, 20),
        "Anchors": boxes(r, [rows, columns, kinds], 20),
        "Variances": r.floats([rows, columns, kinds, 4], 0.1, 0.5),
    }
    attrs = {
        "pre_nms_topN": r.choice(0, 4),
        "post_nms_topN": r.choice(2, 100),
        "nms_thresh": r.choice(0.0, 0.3, 0.7),
        "min_size": r.choice(0.0, 6.0, 50.0),
        "eta": r.choice(1.0, 0.6),
    }
    if attrs["nms_thresh"] == 0:  # Paddle would then leave the best few in no set order
        attrs["pre_nms_topN"] = 0
    return inputs, attrs


@cases("generate_proposals", "generate_proposals_v2")
def proposals(r, op):
    inputs, attrs = draw_proposals(r)
    if op.endswith("v2"):
        attrs["pixel_offset"] = r.flag()
    else:
        sizes = inputs.pop("ImShape")
        inputs["ImInfo"] = np.hstack([sizes, r.floats([len(sizes), 1], 0.5, 2)])
    return Op(op, inputs, attrs, ["RpnRois", "RpnRoiProbs", "RpnRoisNum"])


@cases("distribute_fpn_proposals")
def distribute(r, op):
    offsets, levels = r.lod(), r.integer(2, 3)
    rois = boxes(r, [offsets[-1]], 20)
    outputs = {"MultiFpnRois": levels, "RestoreIndex": 1}
    inputs = {"FpnRois": Lod(rois, [offsets])}
    if r.flag():
        inputs = {"FpnRois": rois, "RoisNum": counts(offsets)}
        outputs["MultiLevelRoIsNum"] = levels
    attrs = {"min_level": 2, "max_level": 1 + levels, "refer_level": r.choice(3, 4)}
    return Op(
        op, inputs, attrs | {"refer_scale": r.choice(8, 16), "pixel_offset": r.flag()}, outputs
    )


@cases("collect_fpn_proposals")
def collect(r, op):
    levels = [np.cumsum([0, *r.integers(2, 1, 2)]).tolist() for _ in range(2)]
    scores = np.split(r.distinct([levels[0][-1] + levels[1][-1], 1]), [levels[0][-1]])
    inputs = {
        "MultiLevelRois": [Lod(boxes(r, [offsets[-1]]), [offsets]) for offsets in levels],
        "MultiLevelScores": [
            Lod(rows, [offsets]) for rows, offsets in zip(scores, levels, strict=True)
        ],
    }
    outputs = ["FpnRois"]
    if r.flag():
        inputs["MultiLevelRoIsNum"] = [counts(offsets) for offsets in levels]
        outputs.append("RoisNum")
    return Op(op, inputs, {"post_nms_topN": r.choice(5, 100)}, outputs)


@cases("prior_box", "box_coder", "yolo_box", "roi_align", "roi_pool", "matrix_nms", "nms")
def exported(r, op):
    if op == "prior_box":
        inputs, attrs = draw_priors(r)
        return Fn(
            ops.prior_box, *inputs.values(), [2.0], [3.0], [2.0], VARIANCES, r.flag(), attrs["clip"]
        )
    if op == "box_coder":
        variance = VARIANCES if r.flag() else r.floats([2, 4], 0.1, 1)
        return Fn(ops.box_coder, boxes(r, [2]), variance, r.floats([1, 2, 4]), "decode_center_size")
    if op == "yolo_box":
        x, sizes, attrs = draw_yolo(r)
        return Fn(lambda x, sizes: ops.yolo_box(x, sizes, **attrs), x, sizes)
    if op == "matrix_nms":
        bboxes, scores, attrs = draw_matrix(r)
        return Fn(lambda b, s: ops.matrix_nms(b, s, return_index=True, **attrs), bboxes, scores)
    if op == "nms":
        return Fn(ops.nms, boxes(r, [r.integer(1, 8)]), 0.3)
    return Fn(getattr(ops, op), r.floats([2, 1, 3, 4]), boxes(r, [3], 8), np.int32([1, 2]), 2, 0.5)


@cases("psroi_pool")
def exported_sensitive(r, op):
    return Fn(ops.psroi_pool, r.floats([1, 8, 2, 2]), boxes(r, [2], 6), np.int32([2]), 2, 0.5)


@cases("generate_proposals_v2")
def exported_proposals(r, op):
    inputs, attrs = draw_proposals(r)
    settings = [*attrs.values(), r.flag(), True]
    return Fn(ops.generate_proposals, *inputs.values(), *settings)


@cases("distribute_fpn_proposals")
def exported_distribute(r, op):
    def split(rois, rois_num):
        levels, restore, sizes = ops.distribute_fpn_proposals(rois, 2, 3, 3, 8, True, rois_num)
        return paddle.concat([*levels, rois]), restore, *sizes

    return Fn(split, boxes(r, [5], 20), np.int32([2, 3]))


@cases("multiclass_nms3")
def exported_multiclass(r, op):
    limits = draw_limits(r)
    settings = [limits[name] for name in ("score_threshold", "nms_top_k", "keep_top_k")]
    settings += [0.4, limits["normalized"], 1.0, limits["background_label"]]
    return Fn(
        lambda b, s: paddle._C_ops.multiclass_nms3(b, s, None, *settings),
        boxes(r, [2, 4], 4),
        r.distinct([2, 2, 4]),
    )
