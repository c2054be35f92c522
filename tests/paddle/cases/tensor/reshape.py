import numpy as np
import paddle
from cases._tensors import data, given, ints
from oracle import Fn, Lod, Op, cases


@cases("assign", "share_data")
def same(r, op):
    return Op(op, {"X": data(r, r.shape(), "int64", "bool")})


@cases("memcpy")
def copied(r, op):
    return Op(op, {"X": data(r, r.shape())}, {"dst_place_type": 0})


@cases("reshape", "reshape2")
def reshape(r, op):
    x = data(r, r.shape())
    shape = [x.shape[axis] for axis in r.permutation(x.ndim)]
    if len(shape) > 1 and r.flag():
        shape[:2] = [shape[0] * shape[1]]
    if r.flag():
        shape.insert(r.integer(0, len(shape)), 1)
    if r.flag():
        shape = [0 if (size,) == x.shape[i : i + 1] else size for i, size in enumerate(shape)]
    if shape and r.flag():
        shape[r.axis(len(shape))] = -1
    inputs, attrs = given(r, "shape", shape, "Shape", "ShapeTensor")
    return Op(op, {"X": x} | inputs, {"shape": shape} if op == "reshape" else attrs)


@cases("reshape2")
def sequences(r, op):
    lod = r.lod()
    return Op(op, {"X": Lod(r.floats([lod[-1], 2, 2]), [lod])}, {"shape": [-1, 4]})


@cases("squeeze2")
def squeeze(r, op):
    x = data(r, r.shape(largest=2, empty=True))
    return Op(op, {"X": x}, {"axes": r.choice([], r.axes(x.ndim), [r.axis(x.ndim)])})


@cases("unsqueeze2")
def unsqueeze(r, op):
    x = data(r, r.shape(max_rank=3, empty=True))
    axes = [r.axis(x.ndim + 1 + added) for added in range(r.integer(1, 3))]
    inputs, attrs = given(r, "axes", axes, "AxesTensor", "AxesTensorList")
    return Op(op, {"X": x} | inputs, attrs)


@cases("flatten2")
def to_matrix(r, op):
    x = data(r, r.shape(1))
    return Op(op, {"X": x}, {"axis": r.integer(0, x.ndim)})


@cases("flatten_contiguous_range")
def flatten(r, op):
    x = data(r, r.shape(empty=True))
    start, stop = sorted(r.integers(2, 0, max(x.ndim - 1, 0)))
    return Op(op, {"X": x}, {"start_axis": start, "stop_axis": stop - x.ndim * r.flag()})


@cases("squeeze", "unsqueeze", "flatten")
def first_versions(r, op):
    x = r.floats([r.integer(1, 3), 1, r.integer(2, 3)])
    expected = {"squeeze": x[:, 0], "unsqueeze": x[:, None], "flatten": x.reshape(len(x), -1)}
    attrs = {"axis": 1} if op == "flatten" else {"axes": [1]}
    return Op(op, {"X": x}, attrs, expect={"Out": expected[op]})


@cases("reshape2")
def refused(r, op):
    x = {"X": r.floats([2, 3])}
    return r.choice(
        Op(op, x, {"shape": [4, -1]}, error="cannot reshape 6 elements"),
        Op(op, x, {"shape": [-1, -1]}, error="number of -1s"),
        Op(op, x | {"Shape": ints([2**40] * 2, "int64")}, error="too many elements"),
        Op("squeeze2", x, {"axes": [2]}, error="out of range"),
        Op("unsqueeze2", x, {"axes": [0] * 9}, error="at most 9 axes"),
    )


@cases("reshape2")
def exported(r, op):
    function = r.choice(
        lambda x: x.reshape([0, -1]),
        lambda x: x.reshape([paddle.shape(x)[2], -1]),
        lambda x: x.unsqueeze([0, -1]).squeeze([0]),
        lambda x: x.flatten(1),
    )
    return Fn(function, r.floats(r.shape(3, 3, 3)), dynamic=True)


@cases("reshape2")
def exported_empty(r, op):
    shape = r.choice([0, 6], [-1, 6], [2, 0, 3], [-1])
    return Fn(lambda x: x.reshape(shape), np.zeros([0, 2, 3], "float32"), dynamic=True)


@cases("assign")
def other_spellings(r, op):
    def overwrites(x):
        y = x + 1
        return paddle._C_ops.assign_out_(x * 3, y) + y

    function = r.choice(
        overwrites,
        lambda x: paddle._C_ops.memcpy_d2h(x, 0),
        lambda x: paddle._C_ops.shape(x),
    )
    return Fn(function, r.floats(r.shape(1, 2)), dynamic=True)
