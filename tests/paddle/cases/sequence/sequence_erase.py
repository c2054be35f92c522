from cases._sequences import nested
from oracle import Op, cases


@cases("sequence_erase")
def erase(r, op):
    x = nested(r, 3, r.choice(1, 2), 1, shortest=0, dtype=r.choice("int32", "int64"))
    x.array %= 3
    return Op(op, {"X": x}, {"tokens": r.choice([], [1], [2, 0], [0, 1, 2])}, pir=False)
