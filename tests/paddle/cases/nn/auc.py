import numpy as np
import paddle
from oracle import Fn, Op, cases


def examples(r):
    return r.floats([6, r.choice(1, 2)], 0, 1), r.ints([6, 1], 0, 1)


@cases("auc")
def running(r, op):
    steps, (predict, label), calls = r.choice(0, 1, 2), examples(r), r.integer(0, 5)
    inputs = {"Predict": predict, "Label": label}
    for slot in ("StatPos", "StatNeg"):
        ring = r.ints([max(steps, 1), 4], 0, 3)
        inputs[slot] = np.int64([*ring.ravel(), *ring.sum(axis=0), calls]) if steps else ring
    if r.flag():
        inputs["InsTagWeight"] = np.float32([[r.choice(0, 1) if steps else 1]])
    attrs = {"num_thresholds": 3, "slide_steps": steps}
    return Op(op, inputs, attrs, ["AUC", "StatPosOut", "StatNegOut"])


@cases("auc")
def exported(r, op):
    return Fn(lambda *given: paddle.static.auc(*given, num_thresholds=7)[0], *examples(r))
