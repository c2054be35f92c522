import numpy as np
from cases._boxes import VARIANCES, boxes
from oracle import Fn, Lod, Op, cases
from paddle.vision import ops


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


@cases("box_coder", "yolo_box")
def exported(r, op):
    if op == "box_coder":
        variance = VARIANCES if r.flag() else r.floats([2, 4], 0.1, 1)
        return Fn(ops.box_coder, boxes(r, [2]), variance, r.floats([1, 2, 4]), "decode_center_size")
    x, sizes, attrs = draw_yolo(r)
    return Fn(lambda x, sizes: ops.yolo_box(x, sizes, **attrs), x, sizes)
