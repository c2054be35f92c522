from cases._tensors import NUMBERS
from oracle import Op, cases


@cases("partial_concat", "partial_sum")
def columns(r, op):
    shape, dtype = [r.integer(2, 3), 4], r.choice(*NUMBERS)
    inputs = [r.tensor(shape, dtype) for _ in range(r.choice(1, 2, 3))]
    start = r.choice(0, 1, -3 if op == "partial_concat" else 2)
    return Op(op, {"X": inputs}, {"start_index": start, "length": r.choice(-1, 1, 2)})


@cases("partial_concat", "partial_sum")
def past_the_end(r, op):
    start, length = r.choice((3, -1), (-4, 1), (1, 3))
    attrs = {"start_index": start, "length": length}
    return Op(op, {"X": [r.floats([2, 3])]}, attrs, error="do not fit 3 columns")
