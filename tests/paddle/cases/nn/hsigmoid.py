import numpy as np
import paddle.nn.functional as F
from oracle import Fn, Op, Weight, cases


@cases("hierarchical_sigmoid")
def down_a_tree(r, op):
    rows, classes, dtype = r.integer(1, 4), r.choice(2, 4, 5, 7), r.choice("float32", "float64")
    largest = r.choice(2, 60)
    inputs = {
        "X": r.floats([rows, 2], -largest, largest, dtype),
        "W": r.floats([classes - 1, 2], dtype=dtype),
        "Label": r.ints([rows, 1], 0, classes - 1),
        "Bias": r.choice(None, r.floats([classes - 1, 1], dtype=dtype)),
    }
    if r.flag():
        table = r.ints([rows, 3], 0, classes - 2)
        table[0, r.integer(1, 2) :] = -1
        inputs |= {"PathTable": table, "PathCode": r.ints([rows, 3], 0, 1)}
    return Op(op, inputs, {"num_classes": classes}, pir=False)


@cases("hierarchical_sigmoid")
def exported(r, op):
    weights = Weight(r.floats([4, 2])), r.choice(None, Weight(r.floats([4, 1])))
    paths = r.choice((), (r.ints([3, 2], 0, 3), r.ints([3, 2], 0, 1)))
    arguments = r.floats([3, 2]), r.ints([3, 1], 0, 4), 5, *weights, *paths
    return Fn(F.hsigmoid_loss, *arguments, legacy=True)


@cases("hierarchical_sigmoid")
def stray_label(r, op):
    inputs = {"X": r.floats([1, 2]), "W": r.floats([2, 2]), "Label": np.int64([[3]])}
    return Op(op, inputs, {"num_classes": 3}, error="label")
