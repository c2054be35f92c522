import numpy as np
import paddle
from cases._boxes import boxes, counts
from oracle import Fn, Lod, Op, cases
from paddle.vision import ops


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


@cases("matrix_nms", "nms")
def exported(r, op):
    if op == "nms":
        return Fn(ops.nms, boxes(r, [r.integer(1, 8)]), 0.3)
    bboxes, scores, attrs = draw_matrix(r)
    return Fn(lambda b, s: ops.matrix_nms(b, s, return_index=True, **attrs), bboxes, scores)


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


@cases("locality_aware_nms")
def locality_aware(r, op):
    images, normalized = r.choice(1, 2), r.flag()
    found = boxes(r, [images, 6], 1 if normalized else 40)
    if r.flag():
        found = found[..., [0, 1, 2, 1, 2, 3, 0, 3]]
    inputs = {"BBoxes": found, "Scores": r.distinct([images, 1, 6])}
    attrs = {"score_threshold": r.choice(0.1, 0.6, 9.0), "nms_threshold": r.choice(0.2, 0.5)}
    attrs |= {"nms_top_k": r.choice(-1, 3), "keep_top_k": r.choice(-1, 2)}
    return Op(op, inputs, attrs | {"normalized": normalized}, pir=False)
