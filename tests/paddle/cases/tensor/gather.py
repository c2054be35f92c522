import numpy as np
import paddle
from cases._tensors import data, index, ints
from oracle import COMPLEXES, Fn, Lod, Op, Weight, cases


@cases("gather")
def gather(r, op):
    x = data(r, r.shape(1, 3), "int64", "uint8")
    axis = r.integer(0, x.ndim - 1)
    shape = r.choice([], [r.integer(1, 5)], [0], [3, 1] if axis == 0 else [1])
    inputs = {"X": x, "Index": index(r, shape, x.shape[axis])}
    pir = shape != [0] or axis == 0  # with no indices, Paddle 3 ignores the axis
    if r.flag():
        return Op(op, inputs | {"Axis": ints([axis])}, pir=pir)
    return Op(op, inputs, {"axis": axis}, pir=pir)


@cases("index_select")
def select(r, op):
    x = data(r, r.shape(1, 3))
    axis = r.axis(x.ndim)
    return Op(op, {"X": x, "Index": index(r, r.shape(1, 1), x.shape[axis])}, {"dim": axis})


def coordinates(r, shape, count):
    leading = r.shape(0 if count else 1, 2, 3)
    return r.ints([*leading, count], 0, 99) % ints(shape[:count], "int64")


@cases("gather_nd")
def gather_nd(r, op):
    x = data(r, r.shape(1, 3, 3), "int64", "bool")
    return Op(op, {"X": x, "Index": coordinates(r, x.shape, r.choice(1, x.ndim, 0))})


@cases("take_along_axis")
def take(r, op):
    x = data(r, r.shape(1, 3))
    axis, shape = r.integer(0, x.ndim - 1), list(x.shape)
    shape[axis] = r.integer(1, 5)
    inputs = {"Input": x, "Index": index(r, shape, x.shape[axis])}
    return Op(op, inputs, {"Axis": axis}, ["Result"])


@cases("index_sample")
def sample(r, op):
    x = data(r, r.shape(2, 2))
    return Op(op, {"X": x, "Index": index(r, [len(x), r.integer(1, 5)], x.shape[1])})


@cases("lookup_table", "lookup_table_v2")
def embedding(r, op):
    table, lod = r.floats(r.shape(2, 2)), r.lod()
    shape = r.choice([lod[-1]], [lod[-1], 2]) + [1] * (op == "lookup_table")
    ids = r.ints(
        shape, 0, len(table) - 1, "int64" if op == "lookup_table" else r.choice("int32", "int64")
    )
    inputs = {"W": table, "Ids": r.choice(ids, Lod(ids, [lod]))}
    return Op(op, inputs, {"padding_idx": r.choice(-1, len(table) - 1)})


@cases("multiplex")
def multiplex(r, op):
    first, count = data(r, r.shape(2, 3, 3)), r.integer(2, 3)
    parts = [first, *(r.tensor(first.shape, first.dtype.name) for _ in range(count - 1))]
    return Op(op, {"X": parts, "Ids": r.ints([len(first), 1], 0, count - 1, "int32")})


@cases("repeat_interleave")
def repeat(r, op):
    x = data(r, r.shape(1, 3, 3))
    axis = r.axis(x.ndim)
    if r.flag():
        return Op(op, {"X": x}, {"dim": axis, "Repeats": r.integer(1, 3)})
    return Op(op, {"X": x, "RepeatsTensor": index(r, [x.shape[axis]], 4)}, {"dim": axis})


@cases("masked_select")
def masked(r, op):
    x = data(r, r.shape(0, 3))
    mask = r.bools(r.choice(x.shape, r.broadcast_from(x.shape)))
    return Op(op, {"X": x, "Mask": mask}, outputs=["Y"])


@cases("where_index")
def nonzero(r, op):
    x = r.ints(r.shape(1, 3), 0, r.choice(0, 2), r.choice("bool", "float32", "int16"))
    return Op(op, {"Condition": x})


@cases("gather")
def refused(r, op):
    x, beyond = r.floats([3, 2]), ints([[r.choice(3, -4)]], "int64")
    along = {"Input": x, "Index": beyond}
    return r.choice(
        Op(op, {"X": x, "Index": beyond}, error="index of gather"),
        Op(op, {"X": x, "Index": x[0]}, error="int32 or int64"),
        Op("gather_nd", {"X": x, "Index": beyond}, error="index of gather_nd"),
        Op("take_along_axis", along, {"Axis": 0}, ["Result"], error="index of take_along_axis"),
        Op("lookup_table_v2", {"W": x, "Ids": ints([-1], "int64")}, error="id of an embedding"),
        Op("multiplex", {"X": [x, x], "Ids": beyond}, error="id of multiplex"),
        Op("repeat_interleave", {"X": x, "RepeatsTensor": ints([1, -1, 1])}, error="repeats"),
    )


@cases("gather")
def exported(r, op):
    function = r.choice(
        lambda x, i: (x.gather(i, 1), x.index_select(i, -1)),
        lambda x, i: x.gather_nd(paddle.stack([i, i], -1)),
        lambda x, i: x.take_along_axis(i[None, :2], 1),
        lambda x, i: x.index_sample(paddle.stack([i, i], 1).abs()),
        lambda x, i: (x.repeat_interleave(2, 1), x.repeat_interleave(i.abs() + 1, 0)),
        lambda x, i: (x.masked_select(x > 0), i.nonzero()),
    )
    return Fn(function, r.floats([3, 3]), r.ints([3], -2, 2))


@cases("lookup_table_v2")
def exported_embedding(r, op):
    table = Weight(r.floats([4, 2]))
    return Fn(paddle.nn.functional.embedding, r.ints([2, 3], 0, 3), table, r.choice(None, -1))


@cases("gather_nd")
def indexing(r, op):
    function = r.choice(
        lambda x, i: x[i, :, i],
        lambda x, i: x[1:, i, None],
        lambda x, i: (x[..., [2, 0]], i),
        lambda x, i: x[i > 0],
    )
    return Fn(function, r.floats([3, 2, 3]), np.array([1, *r.integers(2, 0, 1)]), legacy=True)


@cases("lookup_table_v2")
def scaled_gradient(r, op):
    padding = r.choice(None, 1)

    def embed(ids, table):
        return paddle.nn.functional.embedding(ids, table, padding, scale_grad_by_freq=True)

    return Fn(embed, r.ints([2, 3], 0, 2), r.floats([3, 2]))


OF_COMPLEXES = {
    "gather": lambda x: paddle.gather(x, paddle.to_tensor([1, 0, 1])),
    "masked_select": lambda x: paddle._C_ops.masked_select(x, x.real() > -1),
    "where_index": lambda x: paddle.nonzero(paddle.tril(x - x.real())),
}


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(OF_COMPLEXES[op], r.tensor([2, 3], r.choice(*COMPLEXES)))
