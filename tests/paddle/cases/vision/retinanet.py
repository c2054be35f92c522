import numpy as np
from cases._boxes import boxes
from oracle import Lod, Op, cases


@cases("retinanet_detection_output")
def detections(r, op):
    images, classes = r.choice(1, 2), r.choice(1, 2)
    counts = r.integers(r.choice(1, 2), 3, 5)
    tied, sign = r.flag(), r.choice(1, 1, -1)  # no negative score passes
    scores = [sign * r.floats([images, count, classes], 0, 1) for count in counts]
    inputs = {
        "BBoxes": [r.floats([images, count, 4], -0.3, 0.3) for count in counts],
        "Scores": [np.round(each * 3) / 3 if tied else each for each in scores],
        "Anchors": [boxes(r, [count], 40) for count in counts],
        "ImInfo": np.float32([[30, 36, r.real(0.7, 2)] for _ in range(images)]),
    }
    attrs = {"score_threshold": r.choice(0.05, 0.5), "nms_top_k": r.choice(-1, 3)}
    attrs |= {"nms_threshold": r.choice(0.3, 0.7), "nms_eta": r.choice(1.0, 0.6)}
    *lower, top = inputs["Scores"]
    finds = (top > 0).any() or any((each > attrs["score_threshold"]).any() for each in lower)
    # With no detection, Paddle leaves its output unallocated.
    expect = None if finds else {"Out": Lod(np.zeros([0, 6], "float32"), [[0] * (images + 1)])}
    return Op(op, inputs, attrs | {"keep_top_k": r.choice(3, 100)}, expect=expect, pir=False)
