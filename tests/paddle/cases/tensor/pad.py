import numpy as np
import paddle
import paddle.nn.functional as F
from cases._tensors import data, given, ints
from oracle import COMPLEXES, Fn, Op, cases


@cases("pad")
def pad(r, op):
    x = data(r, r.shape(1, 3, 3))
    return Op(op, {"X": x}, {"paddings": r.integers(2 * x.ndim, 0, 2), "pad_value": r.real(-3, 3)})


@cases("pad2d", "pad3d")
def image(r, op):
    flat = op == "pad2d"
    sizes, channels, last = r.integers(2 if flat else 3, 1, 3), r.integer(1, 2), r.flag()
    modes = ["edge"] if flat else ["replicate", "circular"]
    mode = r.choice("constant", "reflect", *modes)
    lowest = 0 if flat else r.choice(0, -1)
    paddings = [
        r.integer(lowest if size > 2 else 0, size - 1 if mode == "reflect" else 2)
        for size in (sizes if flat else sizes[::-1])
        for _ in range(2)
    ]
    x = r.floats([1, *sizes, channels] if last else [1, channels, *sizes])
    axes = "HW" if flat else "DHW"
    attrs = {"mode": mode, "data_format": f"N{axes}C" if last else f"NC{axes}"}
    attrs |= {"pad_value" if flat else "value": r.real(-3, 3), "paddings": paddings}
    inputs, expected = {"X": x}, None
    if flat:  # Paddle has dropped this op's kernel
        widths = [(0, 0), paddings[:2], paddings[2:]]
        widths.insert(3 if last else 1, (0, 0))
        constant = {"constant_values": attrs["pad_value"]} if mode == "constant" else {}
        expected = {"Out": np.pad(x, widths, mode, **constant)}
    if r.flag():
        inputs["Paddings"], attrs["paddings"] = ints(paddings), [0] * len(paddings)
    return Op(op, inputs, attrs, expect=expected)


@cases("tile")
def tile(r, op):
    x = r.tensor(r.shape(0, 3, 2), r.choice("float32", "int64", "bool"))
    inputs, attrs = given(r, "repeat_times", r.shape(0, 3, 3), "RepeatTimes", "repeat_times_tensor")
    return Op(op, {"X": x} | inputs, attrs)


@cases("expand")
def first_tile(r, op):
    x = data(r, r.shape(1, 3, 2))
    times = r.integers(x.ndim, 1, 3)
    inputs, attrs = given(r, "expand_times", times, "ExpandTimes", "expand_times_tensor")
    return Op(op, {"X": x} | inputs, attrs)


@cases("expand_as")
def tile_as(r, op):
    x = r.floats(r.shape(1, 3, 2))
    expected = np.tile(x, r.integers(x.ndim, 1, 2))
    return Op(op, {"X": x, "target_tensor": np.zeros_like(expected)}, expect={"Out": expected})


@cases("roll")
def roll(r, op):
    x = data(r, r.shape(1, 3))
    axes = r.choice([], r.axes(x.ndim), [0, 0])
    inputs, attrs = given(r, "shifts", r.integers(max(len(axes), 1), -9, 9), "ShiftsTensor")
    return Op(op, {"X": x} | inputs, attrs | {"axis": axes})


@cases("pad2d")
def refused(r, op):
    x = {"X": r.floats([1, 1, 2, 2])}
    return r.choice(
        Op(op, x, {"paddings": [2, 0, 0, 0], "mode": "reflect"}, error="cannot reflect 2"),
        Op(op, x, {"paddings": [-2, -1, 0, 0]}, error="cannot pad size 2"),
        Op("pad", x, {"paddings": [1, 1]}, error="length of 'paddings'"),
        Op("tile", x, {"repeat_times": [2**30] * 4}, error="too many elements"),
    )


@cases("pad3d")
def exported(r, op):
    function = r.choice(
        lambda x: F.pad(x, [1, 0, 2, 1], "reflect"),
        lambda x: F.pad(x, [0, 1, 0, 0, 1, 0, 0, 1], value=1.5),
        lambda x: F.pad(x[0], [1, 2], value=-1.5, data_format="NLC"),
        lambda x: x.tile([paddle.shape(x)[1], 2]),
        lambda x: (x.roll([1, -2], [2, 3]), x.roll(4)),
    )
    return Fn(function, r.floats([1, r.integer(1, 2), 3, 3]), dynamic=r.flag())


OF_COMPLEXES = {
    "pad": lambda x: F.pad(x, [1, 0, 0, 2], value=1.5),
    "pad3d": lambda x: F.pad(x[None], [1, 2], "reflect", data_format="NCL"),
    "tile": lambda x: paddle.tile(x, [2, 2]),
    "roll": lambda x: paddle.roll(x, 1, 1),
}


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(OF_COMPLEXES[op], r.tensor([2, 3], r.choice(*COMPLEXES)))
