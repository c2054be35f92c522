import numpy as np
from cases._boxes import VARIANCES, boxes
from oracle import Lod, Op, cases


@cases("box_decoder_and_assign")
def decode_and_assign(r, op):
    classes, priors = r.choice(1, 3), boxes(r, [3], 40)
    inputs = {
        "PriorBox": r.choice(priors, Lod(priors, [[0, 1, 3]])),
        "PriorBoxVar": np.float32(VARIANCES),
        "TargetBox": r.floats([3, 4 * classes]),
        "BoxScore": r.floats([3, classes], 0, 1),
    }
    outputs = ["DecodeBox", "OutputAssignBox"]
    return Op(op, inputs, {"box_clip": r.choice(0.1, 4.135)}, outputs=outputs, pir=False)
