import numpy as np
from oracle import Op, cases

ANCHORS = [4, 5, 9, 7, 12, 14]


@cases("yolov3_loss")
def against_true_boxes(r, op):
    images, side, classes = r.integer(1, 2), r.integer(2, 3), r.integer(1, 2)
    mask, dtype = r.choice([1], [2, 0]), r.choice("float32", "float64")
    boxes = r.floats([images, 4, 4], 0.1, 0.9, dtype)
    boxes[0, 1, 2:] = 0
    inputs = {
        "X": r.floats([images, len(mask) * (5 + classes), side, side], -1, 1, dtype),
        "GTBox": boxes,
        "GTLabel": r.ints([images, 4], 0, classes - 1, "int32"),
        "GTScore": r.choice(None, r.floats([images, 4], 0.1, 1, dtype)),
    }
    attrs = {"anchors": ANCHORS, "anchor_mask": mask, "class_num": classes, "downsample_ratio": 8}
    attrs |= {"ignore_thresh": r.choice(0.2, 0.7), "scale_x_y": r.choice(1.0, 1.5)}
    return Op(op, inputs, attrs | {"use_label_smooth": r.flag()}, ["Loss"])


@cases("yolov3_loss")
def box_outside(r, op):
    box, label = np.float32([[[0.5, 1.5, 0.2, 0.2]]]), np.int32([[0]])
    inputs = {"X": r.floats([1, 6, 2, 2]), "GTBox": box, "GTLabel": label}
    return Op(op, inputs, {"anchors": [4, 5], "anchor_mask": [0]}, ["Loss"], error="true box")
