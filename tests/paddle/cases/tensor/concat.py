import paddle
from cases._tensors import NUMBERS, data, given, ints, pick
from oracle import COMPLEXES, Fn, Lod, Op, cases


def resized(shape, axis, size):
    return [size if i == axis % len(shape) else old for i, old in enumerate(shape)]


def with_axis(r, op, inputs, attrs, axis, outputs=("Out",)):
    if r.flag():
        return Op(op, inputs | {"AxisTensor": ints([axis])}, attrs, outputs)
    return Op(op, inputs, attrs | {"axis": axis}, outputs)


@cases("concat")
def concat(r, op):
    shape, dtype = r.shape(1, 4, 3), r.choice("float32", "int64", "bool", "float16")
    axis = r.axis(len(shape))
    sizes = [r.integer(1, 9), *r.integers(r.integer(0, 3), 0, 3)]
    parts = [r.tensor(resized(shape, axis, sizes[i]), dtype) for i in r.permutation(len(sizes))]
    return with_axis(r, op, {"X": parts}, {}, axis)


@cases("concat")
def sequences(r, op):
    axis, first = r.choice(0, 1), r.lod()
    parts = [Lod(r.floats([lod[-1], 2]), [lod]) for lod in (first, first if axis else r.lod())]
    return Op(op, {"X": parts}, {"axis": axis})


@cases("stack")
def stack(r, op):
    shape, dtype = r.shape(0, 3, 3), pick(r, *NUMBERS)
    parts = [r.tensor(shape, dtype) for _ in range(r.choice(1, 3))]
    return Op(op, {"X": parts}, {"axis": r.axis(len(shape) + 1)}, ["Y"])


@cases("split")
def split(r, op):
    shape, count, equal = r.shape(1, 3, 3), r.integer(1, 3), r.flag()
    axis = r.integer(0, len(shape) - 1)  # Paddle's kernel mistakes a negative one
    sections = [r.integer(1, 3)] * count if equal else r.integers(count, 1, 4)
    x = data(r, resized(shape, axis, sum(sections)), "int64", "bool")
    if r.flag():
        sections[r.axis(count)] = -1
    inputs, attrs = given(r, "sections", sections, each="SectionsTensorList")
    if equal:
        inputs, attrs = {}, {"num": count}
    elif inputs:
        attrs = {"sections": [-1] * count}
    return with_axis(r, op, {"X": x} | inputs, attrs, axis, {"Out": count})


@cases("unstack", "unbind")
def unstack(r, op):
    x = data(r, r.shape(1, 3, 3))
    axis = r.axis(x.ndim)
    attrs = {"axis": axis, "num": x.shape[axis] if op == "unstack" else None}
    return Op(op, {"X": x}, attrs, {"Y" if op == "unstack" else "Out": x.shape[axis]})


@cases("broadcast_tensors")
def broadcast(r, op):
    shape = r.shape(1, 3, 3)
    parts = [r.floats(r.broadcast_from(shape)) for _ in range(r.integer(2, 3))]
    return Op(op, {"X": parts}, outputs={"Out": len(parts)})


@cases("meshgrid")
def meshgrid(r, op):
    dtype = pick(r, *NUMBERS)
    parts = [r.tensor(r.shape(0, 1), dtype) for _ in range(r.integer(2, 3))]
    return Op(op, {"X": parts}, outputs={"Out": len(parts)})


@cases("concat")
def refused(r, op):
    x, two = r.floats([2, 3]), {"Out": 2}
    return r.choice(
        Op(op, {"X": [x, x.T]}, error="size of axis 1 of input 1"),
        Op(op, {"X": [x, r.ints([2, 3])]}, error="dtype of input 1"),
        Op("stack", {"X": [x, x.T]}, outputs=["Y"], error="differ in shape"),
        Op("split", {"X": x}, {"axis": 1, "num": 2}, two, error="does not divide"),
        Op("split", {"X": x}, {"axis": 1, "sections": [1, 1]}, two, error="do not add up"),
        Op("unbind", {"X": x}, {"axis": 1}, two, error="number of outputs"),
    )


@cases("concat")
def exported(r, op):
    function = r.choice(
        lambda x: paddle.concat([x, x[:, :1]], -1),
        lambda x: paddle.stack([x, x], 1),
        lambda x: x.split([1, -1, 2], 1),
        lambda x: x.chunk(2, -1),
        lambda x: [*x.unbind(0), *x.unstack(0)],
        lambda x: paddle.meshgrid(x[0], x[:, 0]),
        lambda x: paddle.broadcast_tensors([x[0], x[:, :1]]),
    )
    return Fn(function, r.floats([r.integer(1, 3), 4]))


OF_COMPLEXES = {
    "concat": lambda x: paddle.concat([x, x], 1),
    "split": lambda x: paddle.split(x, [1, 2], 1),
}


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(OF_COMPLEXES[op], r.tensor([2, 3], r.choice(*COMPLEXES)))
