import numpy as np
import paddle
from cases._sequences import sequences
from cases._tensors import data, index, ints
from cases.tensor.gather import coordinates
from oracle import COMPLEXES, Fn, Lod, Op, cases


@cases("scatter")
def scatter(r, op):
    x, count = data(r, r.shape(1, 3, 3)), r.choice([], [r.integer(1, 5)])
    updates = r.tensor([*count, *x.shape[1:]], x.dtype.name)
    inputs = {"X": x, "Ids": index(r, count, len(x)), "Updates": updates}
    return Op(op, inputs, {"overwrite": r.flag()})


@cases("scatter_nd_add")
def scatter_nd(r, op):
    x = data(r, r.shape(1, 3, 3))
    rows = coordinates(r, x.shape, r.choice(1, x.ndim, 0))
    updates = r.tensor([*rows.shape[:-1], *x.shape[rows.shape[-1] :]], x.dtype.name)
    return Op(op, {"X": x, "Index": rows, "Updates": updates})


@cases("index_add")
def add(r, op):
    x = data(r, r.shape(1, 3, 3))
    axis, shape = r.axis(x.ndim), list(x.shape)
    shape[axis] = r.integer(1, 4)
    inputs = {"X": x, "Index": index(r, [shape[axis]], x.shape[axis])}
    return Op(op, inputs | {"AddValue": r.tensor(shape, x.dtype.name)}, {"axis": axis})


@cases("put_along_axis")
def put(r, op):
    x = data(r, r.shape(1, 3, 3))
    axis, shape = r.integer(0, x.ndim - 1), [r.integer(1, size) for size in x.shape]
    if x.ndim > 2:  # Paddle 2.6 then strides by the index's sizes, and writes to the wrong places
        shape = list(x.shape)
    reduce = r.choice("assign", "add", "mul", "multiply", "mean", "amin", "amax")
    shape[axis] = r.integer(1, 4)
    value = r.tensor(shape, x.dtype.name)
    inputs = {"Input": x, "Index": index(r, shape, x.shape[axis]), "Value": value}
    return Op(op, inputs, {"Axis": axis, "Reduce": reduce, "Include_self": r.flag()}, ["Result"])


@cases("put_along_axis")
def put_in_a_corner(r, op):
    """Paddle 2.6 can misplace the values when Index does not span the other axes."""
    x, shape = r.floats([3, 3, 3]), r.integers(3, 1, 2)
    axis, positions, value = r.integer(0, 2), r.ints(shape, 0, 2), r.floats(shape)
    where, expected = list(np.indices(shape)), x.copy()
    where[axis] = positions
    np.add.at(expected, tuple(where), value)
    inputs = {"Input": x, "Index": positions, "Value": value}
    return Op(op, inputs, {"Axis": axis, "Reduce": "add"}, expect={"Result": expected})


@cases("put_along_axis")
def mean_of_integers(r, op):
    """Paddle 2.6 rounds towards zero, and Paddle 3 downwards."""
    inputs = {"Input": r.ints([8], -9, 0), "Index": r.ints([8], 0, 7), "Value": r.ints([8], -9, 0)}
    return Op(op, inputs, {"Axis": 0, "Reduce": "mean"}, ["Result"])


@cases("index_put")
def index_put(r, op):
    x = data(r, r.shape(1, 3, 3))
    count = r.integer(1, x.ndim)
    if r.flag():
        indices = [r.bools(x.shape[:count])]
    else:
        shape = r.shape(1, 2, 2)
        shapes = [shape, *(r.broadcast_from(shape) or [1] for _ in range(count - 1))]
        indices = [r.ints(s, -size, size - 1) for s, size in zip(shapes, x.shape, strict=False)]
    value = r.tensor(r.broadcast_from(x[tuple(indices)].shape), x.dtype.name)
    return Op(op, {"x": x, "indices": indices, "value": value}, {"accumulate": r.flag()}, ["out"])


@cases("scatter")
def refused(r, op):
    x, beyond = r.floats([3, 2]), ints([r.choice(3, -4)], "int64")
    put = {"x": x, "indices": [beyond], "value": x[0]}
    return r.choice(
        Op(op, {"X": x, "Ids": beyond, "Updates": x[:1]}, error="id of scatter"),
        Op(op, {"X": x, "Ids": ints([0, 1]), "Updates": x[:1]}, error="rows of Updates"),
        Op("scatter_nd_add", {"X": x, "Index": beyond, "Updates": x[0]}, error="index of scatter"),
        Op("index_add", {"X": x, "Index": beyond, "AddValue": x[:1]}, error="index of index_add"),
        Op("index_put", put, outputs=["out"], error="index of index_put"),
        Op(
            "index_put", put | {"indices": [r.bools([2])]}, outputs=["out"], error="shape of a mask"
        ),
    )


@cases("scatter")
def exported(r, op):
    function = r.choice(
        lambda x, i: x.scatter(i, x, overwrite=False),
        lambda x, i: paddle.scatter_nd(i[:, None], x, [4, 3]),
        lambda x, i: x.index_add(i, 1, x),
        lambda x, i: x.put_along_axis(i[:, None], 2.0, 1, "mul", include_self=False),
        lambda x, i: x.index_put([i, i], x[0], True),
        lambda x, i: x.masked_fill(i > 0, -1.5),
    )
    return Fn(function, r.floats([3, 3]), r.ints([3], 0, 2))


@cases("index_put")
def assigning(r, op):
    function = r.choice(
        lambda x, i: paddle.static.setitem(x, (slice(1, None), i), 7.0),
        lambda x, i: paddle.static.setitem(x, i > 0, x[0]),
    )
    return Fn(function, r.floats([3, 3]), r.ints([3], 0, 2), legacy=True)


@cases("sequence_scatter")
def by_sequence(r, op):
    updates, width = sequences(r, 1), r.integer(1, 4)
    ids = Lod(r.ints(updates.array.shape, 0, width - 1), updates.offsets)
    x = r.floats([len(updates.offsets[0]) - 1, width])
    return Op(op, {"X": x, "Ids": ids, "Updates": updates})


@cases("sequence_scatter")
def stray_id(r, op):
    ids = Lod(np.int64([[0], [1], [2]]), [[0, 1, 3]])
    inputs = {"X": r.floats([2, 2]), "Ids": ids, "Updates": r.floats([3, 1])}
    return Op(op, inputs, error="id of sequence_scatter")


OF_COMPLEXES = {
    "index_put": lambda x: paddle.index_put(
        x, [paddle.to_tensor([1, 0, 1])], x[0], accumulate=True
    ),
}


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(OF_COMPLEXES[op], r.tensor([2, 3], r.choice(*COMPLEXES)))


@cases("put_along_axis")
def of_int16(r, op):
    x, values = r.extremes([2, 2, 3], "int16")
    reduce = r.choice("add", "mul")
    return Fn(
        lambda *tensors: paddle._C_ops.put_along_axis(*tensors, 1, reduce, True),
        *(x, r.ints([2, 3], 0, 2), values),
    )
