from cases._sequences import offsets_of, sequences
from oracle import Lod, Op, cases


@cases("sequence_pool")
def pool(r, op):
    lengths = [r.integer(0, 2), 3, r.integer(0, 2)][: r.integer(2, 3)]
    x = sequences(r, *r.shape(1, 2, 3), offsets=offsets_of(lengths))
    if r.flag():
        x.offsets = [[0, len(x.offsets[0]) - 1], *x.offsets]
    kind = r.choice("AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST")
    return Op(op, {"X": x}, {"pooltype": kind, "pad_value": r.choice(0.0, 1.5), "is_test": True})


@cases("sequence_softmax")
def softmax(r, op):
    return Op(op, {"X": sequences(r, *r.choice([], [1]))})


@cases("sequence_conv")
def conv(r, op):
    width, length = r.integer(1, 3), r.choice(1, 2, 3)
    inputs = {"X": sequences(r, width), "Filter": r.floats([length * width, r.integer(1, 3)])}
    return Op(op, inputs, {"contextLength": length, "contextStart": r.choice(-2, -1, 0, 1)})


@cases("im2sequence")
def im2sequence(r, op):
    attrs = {
        "kernels": r.integers(2, 1, 2),
        "strides": r.choice([1, 1], [2, 1], [1, 2]),
        "paddings": r.choice([0, 0, 0, 0], [1, 0, 0, 1], [0, 1, 1, 0]),
    }
    return Op(op, {"X": r.floats([r.integer(1, 2), r.integer(1, 2), 2, 3])}, attrs)


@cases("sequence_pool")
def refused(r, op):
    x = Lod(r.floats([3, 2]), [[0, 1, 3]])
    conv = {"X": x, "Filter": r.floats([2, 2])}
    return r.choice(
        Op(op, {"X": x.array}, error="X has no LoD"),
        Op("sequence_conv", conv, {"contextLength": 1, "contextStride": 2}, error="contextStride"),
    )
