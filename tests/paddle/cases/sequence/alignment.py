import numpy as np
import paddle.nn.functional as F
from oracle import Fn, Lod, Op, cases


def labels_besides(r, shape, classes, blank):
    return (r.ints(shape, 1, classes - 1, "int32") + blank) % classes


def offsets_of(lengths):
    return [[0, *np.cumsum(lengths)]]


@cases("warpctc")
def ctc(r, op):
    count, classes, dtype = r.integer(1, 3), r.integer(2, 4), r.choice("float32", "float64")
    blank = r.choice(0, classes - 1)
    steps, lengths = r.ints([count], *r.choice((1, 3), (4, 5))), r.ints([count], 1, 3)
    if r.flag():
        lengths[1:2] = 0
        inputs = {
            "Logits": r.floats([5, count, classes], -4, 4, dtype),
            "Label": labels_besides(r, [count, 3], classes, blank),
            "LogitsLength": steps,
            "LabelLength": lengths,
        }
    else:
        label = labels_besides(r, [lengths.sum(), 1], classes, blank)
        logits = r.floats([steps.sum(), classes], -4, 4, dtype)
        inputs = {
            "Logits": Lod(logits, offsets_of(steps)),
            "Label": Lod(label, offsets_of(lengths)),
        }
    return Op(op, inputs, {"blank": blank, "norm_by_times": r.flag()}, ["Loss"], pir=False)


@cases("warpctc")
def exported_ctc(r, op):
    logits, label = r.floats([6, 2, 3]), r.ints([2, 2], 1, 2, "int32")
    return Fn(F.ctc_loss, logits, label, r.ints([2], 3, 6), r.ints([2], 1, 2), legacy=True)


@cases("warpctc")
def bad_ctc(r, op):
    label, steps, error = r.choice((3, 2, "label"), (1, 3, "length 3 is not in"))
    inputs = {"Logits": r.floats([2, 1, 3]), "Label": np.int32([[label]])}
    inputs |= {"LogitsLength": np.int64([steps]), "LabelLength": np.int64([1])}
    return Op(op, inputs, outputs=["Loss"], error=error)


@cases("warprnnt")
def transducer(r, op):
    count, classes, longest = r.integer(1, 2), r.integer(2, 3), r.integer(1, 2)
    blank = r.choice(0, classes - 1)
    inputs = {
        "input": r.floats([count, 3, longest + 1, classes], -3, 0, r.choice("float32", "float64")),
        "label": labels_besides(r, [count, longest], classes, blank),
        "input_lengths": r.ints([count], 1, 3, "int32"),
        "label_lengths": r.ints([count], r.choice(0, longest), longest, "int32"),
    }
    return Op(op, inputs, {"blank": blank, "fastemit_lambda": r.choice(0.0, 0.25)}, ["loss"])


@cases("edit_distance")
def edits(r, op):
    count, normalized, is_padded = r.integer(1, 3), r.flag(), r.flag()
    inputs = {}
    for slot, shortest in (("Hyps", 0), ("Refs", int(normalized))):
        lengths = r.ints([count], shortest, 5)
        lengths[0] = r.integer(3, 5)
        if is_padded:
            inputs |= {slot: r.ints([count, 5], 0, 2), slot + "Length": lengths}
        else:
            inputs[slot] = Lod(r.ints([lengths.sum(), 1], 0, 2), offsets_of(lengths))
    return Op(op, inputs, {"normalized": normalized}, ["SequenceNum", "Out"], pir=is_padded)
