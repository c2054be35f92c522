import paddle
from cases._tensors import data
from oracle import COMPLEXES, Fn, Op, cases


@cases("transpose", "transpose2")
def transpose(r, op):
    x = r.tensor(r.shape(0, 5, 3, empty=True), r.choice("float32", "int64", "bool"))
    return Op(op, {"X": x}, {"axis": r.axes(x.ndim, x.ndim)})


@cases("flip", "reverse")
def flip(r, op):
    x = data(r, r.shape(1, 4, 3))
    return Op(op, {"X": x}, {"axis": r.axes(x.ndim)})


@cases("transpose2")
def refused(r, op):
    x = r.floats([1, 3, 2, 2])
    return r.choice(
        Op(op, {"X": x}, {"axis": [0, 1, 2, -2]}, error="twice"),
        Op("flip", {"X": x}, {"axis": [4]}, error="out of range"),
    )


@cases("transpose2")
def exported(r, op):
    function = r.choice(lambda x: x.transpose([0, 2, -1, 1]), lambda x: x.flip([1, -1]))
    return Fn(function, r.floats([1, 4, 2, 2]))


OF_COMPLEXES = {
    "transpose2": lambda x: x.T,
    "flip": lambda x: paddle.flip(x, 1),
}


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(OF_COMPLEXES[op], r.tensor([2, 3], r.choice(*COMPLEXES)))
