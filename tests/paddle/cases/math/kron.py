from cases._tensors import NUMBERS
from oracle import COMPLEXES, Op, cases


@cases("kron")
def blocks(r, op):
    dtype, (x_rank, y_rank) = (
        r.choice(*NUMBERS, *COMPLEXES),
        r.choice((2, 2), (1, 3), (2, 1), (0, 2), (0, 0)),
    )
    shapes = {"X": r.integers(x_rank, 1, 3), "Y": r.integers(y_rank, 1, 3)}
    return Op(op, {slot: r.tensor(shape, dtype) for slot, shape in shapes.items()})
