from oracle import COMPLEXES, Op, cases

DTYPES = ("float32", "float64", "int32", "int64", *COMPLEXES)


@cases("frame")
def frame(r, op):
    axis, others, length = r.choice(0, -1), r.choice([], [2], [2, 2]), r.integer(1, 4)
    samples = r.integer(length, 7)
    x = r.tensor([samples, *others] if axis == 0 else [*others, samples], r.choice(*DTYPES))
    return Op(op, {"X": x}, {"frame_length": length, "hop_length": r.choice(1, 2, 5), "axis": axis})


@cases("overlap_add")
def overlap_add(r, op):
    axis, others = r.choice(0, -1), r.choice([], [2], [2, 1])
    frames, length = r.integer(1, 3), r.integer(3, 4)
    shape = [frames, length, *others] if axis == 0 else [*others, length, frames]
    x = r.tensor(shape, r.choice(*DTYPES))
    return Op(op, {"X": x}, {"hop_length": r.choice(1, 2, 3), "axis": axis})


@cases("frame")
def longer_than_the_signal(r, op):
    return Op(op, {"X": r.floats([3])}, {"frame_length": 4, "hop_length": 1}, error="frame_length")
