import numpy as np
import paddle
from oracle import Fn, Op, cases


@cases("nce")
def listed_noise(r, op):
    dtype, sampler = r.choice("float32", "float64"), r.choice(0, 1, 2)
    inputs = {
        "Input": r.floats([3, 2], dtype=dtype),
        "Label": r.ints([3, r.choice(1, 2)], 0, 3),
        "Weight": r.floats([4, 2], dtype=dtype),
        "Bias": r.choice(None, r.floats([4, 1], dtype=dtype)),
        "SampleWeight": r.choice(None, r.floats([3, 1], 0, 2, dtype)),
    }
    if sampler == 2:
        inputs["CustomDistProbs"] = r.floats([4], 0.1, 0.4)
        inputs["CustomDistAlias"] = r.ints([4], 0, 3, "int32")
        inputs["CustomDistAliasProbs"] = r.floats([4], 0, 1)
    attrs = {"num_total_classes": 4, "num_neg_samples": 2, "sampler": sampler}
    return Op(op, inputs, attrs | {"custom_neg_classes": r.integers(2, 0, 3)}, ["Cost"])


@cases("nce")
def certain_noise(r, op):
    weights = r.floats([3, 2])

    def loss(x, label):
        attr = paddle.ParamAttr(initializer=paddle.nn.initializer.Assign(weights))
        noise = {"sampler": "custom_dist", "custom_dist": np.float32([0, 1, 0])}
        return paddle.static.nn.nce(x, label, 3, param_attr=attr, **noise)

    return Fn(loss, r.floats([4, 2]), r.ints([4, 1], 0, 2), legacy=True, pir=False)


@cases("nce")
def endless_noise(r, op):
    inputs = {"Input": r.floats([3, 2]), "Label": r.ints([3, 1], 0, 3), "Weight": r.floats([4, 2])}
    attrs = {"num_total_classes": 4, "num_neg_samples": 2**31 - 1}
    return Op(op, inputs, attrs, ["Cost"], error="exceed the limit")
