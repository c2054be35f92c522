import numpy as np
import paddle
from cases._tensors import NUMBERS, data, given, ints
from oracle import COMPLEXES, DTYPE, Fn, Op, cases

FAR = 2**31 - 1


def bounds(r, size, step):
    """The ends of a range that is not empty, as legacy programs write them."""
    first, last = sorted(r.integers(2, 0, size - 1), reverse=step < 0)
    start, end = first - size * r.integer(0, 1), last + (1 if step > 0 else -1)
    if end == size:
        return start, r.choice(size, FAR)
    return start, end - size if 0 <= end < size - 1 and r.flag() else end


def ranges(r, shape, steps):
    """Attributes that choose a part of a tensor, and that part's shape."""
    attrs = {"axes": sorted(r.permutation(len(shape))[: r.integer(1, len(shape))])}
    attrs |= {"starts": [], "ends": [], "steps": [], "dropped": []}
    part = list(shape)
    for axis in attrs["axes"]:
        step = r.choice(*steps)
        start, end = bounds(r, shape[axis], step)
        part[axis] = len(range(shape[axis])[start : None if end == -1 and step < 0 else end : step])
        for name, value in (("starts", start), ("ends", end), ("steps", step)):
            attrs[name].append(value)
        if part[axis] == 1 and r.flag():
            attrs["dropped"].append(axis)
    return attrs, [size for axis, size in enumerate(part) if axis not in attrs["dropped"]]


@cases("slice", "strided_slice")
def part(r, op):
    x = data(r, r.shape(1, 3), "int64", "bool")
    chosen, _ = ranges(r, x.shape, [1] if op == "slice" else [1, 2, -1, -2])
    inputs, attrs = {"Input": x}, {"axes": chosen["axes"], "decrease_axis": chosen["dropped"]}
    chosen["strides"] = chosen["steps"]
    for name in ("starts", "ends") if op == "slice" else ("starts", "ends", "strides"):
        slot = f"{name.title()}Tensor"
        inputs |= given(r, name, chosen[name], slot, f"{slot}List")[0]
        attrs[name] = chosen[name]
    return Op(op, inputs, attrs | {"infer_flags": [1] * len(chosen["axes"])})


@cases("slice")
def edges(r, op):
    x = r.floats([r.integer(2, 4), 2])
    if r.flag():
        start, end = r.choice((1, 1), (-9, 9), (-9, -1))
        return Op(op, {"Input": x}, {"axes": [0], "starts": [start], "ends": [end]})
    last = {"StartsTensorList": [ints([-1])], "EndsTensorList": [ints([0])]}
    attrs = {"axes": [0], "starts": [-1], "ends": [-1], "infer_flags": [-1], "decrease_axis": [0]}
    return Op(op, {"Input": x} | last, attrs)


@cases("crop", "crop_tensor")
def crop(r, op):
    x = r.floats(r.shape(1, 3))
    offsets = [r.integer(0, size - 1) for size in x.shape]
    shape = [r.integer(1, size - offset) for size, offset in zip(x.shape, offsets, strict=True)]
    if op == "crop":
        inputs, attrs = given(r, "offsets", offsets, "Offsets")
        return Op(
            op, {"X": x, "Y": r.choice(None, r.floats(shape))} | inputs, attrs | {"shape": shape}
        )
    if r.flag():
        shape[-1] = -1
    inputs = given(r, "offsets", offsets, "Offsets", "OffsetsTensor")[0]
    attrs = {"shape": shape, "offsets": [] if "Offsets" in inputs else offsets}
    return Op(op, {"X": x} | inputs | given(r, "shape", shape, "Shape", "ShapeTensor")[0], attrs)


@cases("set_value")
def assign(r, op):
    dtype = r.choice("float32", "int64", "bool")
    x = r.tensor(r.shape(1, 3), dtype)
    attrs, shape = ranges(r, x.shape, [1, 2, -1])
    attrs |= {"decrease_axes": attrs.pop("dropped"), "dtype": DTYPE[dtype]}
    if r.flag():
        attrs["none_axes"], shape = [x.ndim], [*shape, 1]
    value, inputs = r.tensor(r.broadcast_from(shape), dtype), {"Input": x}
    if r.flag():
        inputs["ValueTensor"] = value
    else:
        attrs |= {"values": value.ravel(), "shape": value.shape}
    # Translation loses listed values, and a backward end of -1 then chooses nothing to drop.
    pir = "ValueTensor" in inputs and not (attrs["decrease_axes"] and -1 in attrs["steps"])
    if r.flag():
        for name in ("starts", "ends", "steps"):
            inputs[f"{name.title()}TensorList"] = [ints([bound]) for bound in attrs.pop(name)]
    return Op(op, inputs, attrs, pir=pir)


@cases("set_value")
def typed_values(r, op):
    """Before Paddle 2.5, each dtype had an attribute of its own. At first there were no steps."""
    dtype = r.choice(*NUMBERS, "bool", "int8", "float16")
    x, value = r.tensor([3, 2], dtype), r.tensor([2], dtype)
    attrs = {"axes": [0], "starts": [1], "ends": [3], "shape": [2]}
    expected = np.stack([x[0], value, value])
    attrs[dtype.replace("float", "fp") + "_values"] = value
    return Op(op, {"Input": x}, attrs, expect={"Out": expected})


@cases("slice")
def refused(r, op):
    x, rows = r.floats([2, 3]), {"axes": [0], "starts": [0], "ends": [2]}
    misfit = {"Input": x, "ValueTensor": x[:, 0]}
    return r.choice(
        Op(op, {"Input": x}, rows | {"ends": [1, 1]}, error="length of 'ends'"),
        Op(op, {"Input": x}, rows | {"decrease_axis": [0]}, error="chooses 2 elements"),
        Op("strided_slice", {"Input": x}, rows | {"strides": [0]}, error="is 0"),
        Op("crop_tensor", {"X": x}, {"shape": [2, 2], "offsets": [0, 2]}, error="cannot take"),
        Op("set_value", misfit, rows | {"steps": [1]}, error="cannot assign"),
    )


def python_slice(r, size):
    start, end = (r.integer(-size - 1, size + 1) if r.integer(0, 2) else None for _ in range(2))
    return slice(start, end, r.choice(1, 2, -1, -2))


@cases("strided_slice")
def exported(r, op):
    x = r.floats([4, 3])
    key = python_slice(r, 4), r.choice(python_slice(r, 3), r.axis(3), None)
    if r.flag():
        return Fn(lambda x: x[key], x, dynamic=r.flag())
    if r.flag():
        return Fn(lambda x: paddle.static.setitem(x, key, 2.5), x)
    value = r.floats(r.broadcast_from(x[key].shape))
    return Fn(lambda x, value: paddle.static.setitem(x, key, value), x, value)


@cases("slice")
def exported_with_tensors(r, op):
    function = r.choice(
        lambda x, i: x[i],
        lambda x, i: x[:, i:],
        # For a tensor that holds -1, Paddle's export assigns nothing. Scull follows Python.
        lambda x, i: paddle.static.setitem(x, i.abs(), x[0]),
        lambda x, i: (paddle.crop(x, [2, -1], [1, 1]), i),
    )
    return Fn(function, r.floats([3, 3]), r.ints([], -2, 2), legacy=True)


@cases("set_value")
def complex_scalar(r, op):
    x = r.tensor([2, 3], r.choice(*COMPLEXES))
    return Fn(lambda x: paddle.static.setitem(x + 1, 1, 2 - 3j), x, legacy=True)
