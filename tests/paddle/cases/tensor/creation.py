import numpy as np
import paddle
from cases._tensors import NUMBERS, data, given, ints, pick
from oracle import COMPLEXES, DTYPE, Fn, Lod, Op, cases
from paddle import _C_ops


@cases("fill_constant")
def fill(r, op):
    dtype = r.choice(*NUMBERS, "bool", "float16", "uint8")
    inputs, attrs = given(r, "shape", r.shape(empty=True), "ShapeTensor", "ShapeTensorList")
    attrs |= {"dtype": DTYPE[dtype], "value": r.real(0, 9)}
    source = r.choice("value", "text", "tensor")
    if source == "text":
        real = r.choice("inf", "-inf", "nan", "-2.5e-3")
        attrs["str_value"] = {"int64": "16777217"}.get(dtype, real if "float" in dtype else "1")
    if source == "tensor":
        inputs["ValueTensor"] = r.tensor([1], dtype)
        attrs["str_value"] = "7"
    return Op(op, inputs, attrs)


@cases("fill_any_like", "fill_zeros_like")
def fill_like(r, op):
    attrs = {} if op == "fill_zeros_like" else {"value": r.real(-9, 9)}
    if op == "fill_any_like":
        attrs["dtype"] = r.choice(-1, DTYPE["int32"], DTYPE["float64"])
    return Op(op, {"X": data(r, r.shape())}, attrs)


@cases("fill_zeros_like2")
def zeros_like(r, op):
    x = r.floats(r.shape())
    return Op(op, {"X": x}, {"dtype": DTYPE["float32"]}, expect={"Out": np.zeros_like(x)})


@cases("empty")
def empty(r, op):
    shape = r.shape(empty=True)
    attrs = {"shape": shape, "dtype": DTYPE["int32"]}
    return Op(op, {}, attrs, expect={"Out": np.zeros(shape, "int32")})


@cases("fill_constant_batch_size_like")
def fill_batch(r, op):
    shape, lod = r.shape(1), r.lod()
    x = r.floats([lod[-1], 2])
    attrs = {
        "shape": shape,
        "input_dim_idx": r.choice(0, 1),
        "output_dim_idx": r.integer(0, len(shape) - 1),
        "dtype": DTYPE[r.choice("float32", "int64")],
        "value": 2.0,
        "str_value": r.choice("", "3"),
    }
    return Op(op, {"Input": r.choice(x, Lod(x, [lod]))}, attrs)


@cases("assign_value")
def listed(r, op):
    dtype, attr = r.choice(
        ("float32", "fp32"), ("float64", "fp64"), ("int32",) * 2, ("int64",) * 2, ("bool",) * 2
    )
    values = r.tensor(r.shape(max_rank=3), dtype)
    attrs = {"shape": values.shape, "dtype": DTYPE[dtype], f"{attr}_values": values.ravel()}
    # Paddle 3's translation wants the width that Paddle 2.6 declared for each list.
    return Op(op, {}, attrs, pir=dtype in ("float32", "int32"))


@cases("assign_value")
def listed_narrow(r, op):
    dtype, attr = r.choice(("int8", "int8_values"), ("float16", "fp16_values"))
    values = r.tensor([2, 3], dtype)
    attrs = {"shape": values.shape, "dtype": DTYPE[dtype], attr: values.ravel()}
    return Op(op, {}, attrs, expect={"Out": values})


@cases("fill")
def listed_as_floats(r, op):
    values = r.floats(r.shape(1, 3))
    dtype = r.choice("float32", "float64")
    attrs = {"shape": values.shape, "dtype": DTYPE[dtype], "value": values.ravel()}
    return Op(op, {}, attrs, expect={"Out": values.astype(dtype)})


@cases("range")
def count(r, op):
    dtype = r.choice(*NUMBERS)
    draw = r.real if "float" in dtype else r.integer
    start, sign = draw(-9, 9), r.choice(1, -1)
    numbers = {"Start": start, "End": start + sign * draw(0, 12), "Step": sign * draw(1, 3)}
    return Op(op, {slot: ints([value], dtype) for slot, value in numbers.items()})


@cases("linspace")
def spaced(r, op):
    ends = r.tensor([2, 1], r.choice("float32", "int64"))
    inputs = {"Start": ends[0], "Stop": ends[1], "Num": ints([r.choice(1, 2, r.integer(3, 9))])}
    return Op(op, inputs, {"dtype": DTYPE[r.choice(*NUMBERS)]})


@cases("logspace")
def powers(r, op):
    ends = r.floats([2, 1])
    inputs = {"Start": ends[0], "Stop": ends[1], "Num": ints([r.choice(1, 2, r.integer(3, 9))])}
    attrs = {"dtype": DTYPE[r.choice("float32", "float64")]}
    return Op(op, inputs | {"Base": r.floats([1], 0.5, 4)}, attrs)


@cases("tril_indices", "triu_indices")
def triangle_indices(r, op):
    sizes = ("rows", "cols") if op == "tril_indices" else ("row", "col")
    # Paddle finds positions even in a matrix that has no rows.
    attrs = {size: r.integer(1, 9) for size in sizes} | {"offset": r.integer(-6, 6)}
    return Op(op, {}, attrs | {"dtype": DTYPE[r.choice("int32", "int64")]}, ["out"])


@cases("eye")
def eye(r, op):
    attrs = {"num_rows": r.integer(0, 4), "num_columns": r.choice(-1, r.integer(1, 5))}
    return Op(op, {}, attrs | {"dtype": DTYPE[r.choice("float32", "int64")]})


@cases("one_hot_v2")
def one_hot(r, op):
    depth, allowed, dtype = r.integer(1, 5), r.flag(), r.choice("float32", "int64")
    x = r.ints(r.shape(0, 2), -allowed, depth - 1 + allowed, r.choice("int32", "int64"))
    inputs, attrs = r.choice(({"depth_tensor": ints([depth])}, {}), ({}, {"depth": depth}))
    attrs |= {"allow_out_of_range": allowed, "dtype": DTYPE[dtype]}
    # Paddle 2.6 no longer reads these two attributes.
    is_plain = not allowed and dtype == "float32"
    expect = None if is_plain else {"Out": (x[..., None] == np.arange(depth)).astype(dtype)}
    return Op(op, {"X": x} | inputs, attrs, expect=expect)


@cases("one_hot")
def first_one_hot(r, op):
    depth, allowed = r.integer(1, 5), r.flag()
    x = r.ints([*r.shape(1, 2), 1], -allowed, depth - 1 + allowed)
    expected = (x == np.arange(depth)).astype(r.choice("float32", "int64"))
    inputs, attrs = r.choice(({"depth_tensor": ints([depth])}, {}), ({}, {"depth": depth}))
    attrs |= {"allow_out_of_range": allowed, "dtype": DTYPE[expected.dtype.name]}
    return Op(op, {"X": x} | inputs, attrs, expect={"Out": expected})


@cases("tril_triu")
def triangle(r, op):
    attrs = {"diagonal": r.integer(-4, 4), "lower": r.flag()}
    return Op(op, {"X": data(r, r.shape(2, 3), "int64", "bool")}, attrs)


@cases("fill_constant")
def refused(r, op):
    one = ints([1])
    return r.choice(
        Op(op, {}, {"shape": [2, -1]}, error="at least 0"),
        Op(op, {}, {"shape": [2**40, 2**40]}, error="too many elements"),
        Op(op, {}, {"shape": [1], "str_value": "two"}, error="not a number"),
        Op("assign_value", {}, {"shape": [3], "dtype": 5, "fp32_values": [1.0]}, error="values"),
        Op("range", {"Start": one, "End": one, "Step": ints([0])}, error="must not be 0"),
        Op("one_hot_v2", {"X": ints([r.integer(3, 9)])}, {"depth": 3}, error="one_hot"),
    )


@cases("fill_constant")
def exported(r, op):
    dtype, size = pick(r, *NUMBERS), r.integer(1, 4)
    function = r.choice(
        lambda x: (paddle.full([2, size], 1.5, dtype), paddle.ones([], dtype), x),
        lambda x: paddle.full([paddle.shape(x)[1], 2], x[0, 0]),
        lambda x: (paddle.full_like(x, -3, dtype), paddle.zeros_like(x)),
        lambda x: (paddle.to_tensor([[1, -2], [size, 4]], dtype), x),
        lambda x: paddle.arange(size, paddle.shape(x)[0] + 5, 2, dtype),
        lambda x: paddle.linspace(0, 7, paddle.shape(x)[0].astype("int32"), dtype),
        lambda x: (paddle.eye(size, 3, dtype), x),
        lambda x: paddle.nn.functional.one_hot((x > 0).astype("int64"), 3),
        lambda x: (paddle.tril(x, size - 2), paddle.triu(x, 1)),
    )
    return Fn(function, r.floats(r.shape(2, 2)), dynamic=True)


@cases("fill_constant")
def other_spellings(r, op):
    """Ops of Paddle 3 that its Python functions seldom or never choose."""
    dtype, step = r.choice("float32", "int64"), r.integer(1, 3)
    function = r.choice(
        lambda x: _C_ops.empty_like(x, x.dtype, paddle.CPUPlace()).numel(),
        lambda x: _C_ops.fill(x, step),
        lambda x: (paddle.empty(paddle.shape(x), dtype).numel(), paddle.empty_like(x).numel()),
        lambda x: (paddle.range(1, 7, step, dtype=dtype), x),
    )
    return Fn(function, r.floats(r.shape(1, 2)), dynamic=True)


OF_COMPLEXES = {
    "fill_constant": lambda x: paddle.full([2], x.sum(), x.dtype),
    "fill_any_like": lambda x: paddle.full_like(x, 2.5),
    "eye": lambda x: paddle.eye(2, 3, x.dtype) + x,
    "tril_triu": lambda x: paddle.tril(x),
}


@cases(*OF_COMPLEXES)
def of_complexes(r, op):
    return Fn(OF_COMPLEXES[op], r.tensor([2, 3], r.choice(*COMPLEXES)))


@cases("assign_value")
def complex_constant(r, op):
    constant = r.tensor([3], r.choice(*COMPLEXES))
    return Fn(lambda x: x * paddle.to_tensor(constant), r.tensor([2, 3], constant.dtype.name))
