import numpy as np
import paddle
from oracle import Fn, Op, Weight, cases


def values(r, shape):
    """Reals that come close to no tie between levels, where rounding error would decide."""
    return r.rng.uniform(-2, 2, shape).astype("float32")


def rounding(r):
    return {"bit_length": r.choice(8, 4), "round_type": r.choice(0, 1)}


@cases(
    "fake_quantize_abs_max",
    "fake_quantize_dequantize_abs_max",
    "fake_channel_wise_quantize_abs_max",
    "fake_channel_wise_quantize_dequantize_abs_max",
)
def measured(r, op):
    attrs = rounding(r) | {"quant_axis": r.choice(0, 1) if "channel" in op else None}
    x = values(r, r.shape(2, 4, 3)) * np.float32(r.choice(1, 1, 1, 0))
    return Op(op, {"X": x}, attrs, ["Out"] if "dequantize" in op else ["Out", "OutScale"])


@cases(
    "fake_quantize_moving_average_abs_max",
    "fake_quantize_dequantize_moving_average_abs_max",
    "fake_quantize_range_abs_max",
)
def learned(r, op):
    attrs = rounding(r) | {"is_test": True}
    x, scale = values(r, r.shape(0, 3, 3)), r.floats([1], 0.5, 3)
    if r.flag():  # exact ties
        x = np.float32([-9, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 9])
        scale, attrs["bit_length"] = np.float32([7]), 4
    return Op(op, {"X": x, "InScale": scale}, attrs, inplace={"OutScale": "InScale"})


@cases("moving_average_abs_max_scale")
def observed(r, op):
    return Op(op, {"X": r.floats(r.shape(1, 3))}, {"is_test": True})


@cases("fake_dequantize_max_abs", "dequantize_abs_max")
def by_range(r, op):
    x = r.ints(r.shape(1, 3), -127, 127, "float32" if "fake" in op else "int8")
    return Op(op, {"X": x, "Scale": r.floats([1], 0.5, 3)}, {"max_range": r.choice(127.0, 900.5)})


@cases("fake_channel_wise_dequantize_max_abs")
def by_channel(r, op):
    form = r.choice("weights", "convolved", "multiplied")
    x = r.ints(r.integers(3 if form == "multiplied" else 4, 1, 3), -127, 127, "float32")
    axis = r.choice(0, 1) if form == "weights" else 1 if form == "convolved" else 2
    scales, attrs = [r.floats([x.shape[axis]], 0.5, 3)], {"quant_bits": [r.choice(8, 4)]}
    if form == "weights":
        attrs["quant_axis"] = axis
    else:
        scales.append(r.floats([1], 0.5, 3))
        attrs |= {"quant_bits": [8, 4], "x_num_col_dims": axis}
    return Op(op, {"X": x, "Scales": scales}, attrs)


def draw_linear(r, op):
    shape, axis = r.shape(2, 4, 3), r.choice(-1, 0, 1)
    x = values(r, shape)
    if op == "dequantize_linear":
        x = r.ints(shape, -127, 127, r.choice("float32", "int8"))
    scale = r.floats([shape[axis] if axis >= 0 else 1], 0.5, 3)
    return x, scale, r.ints(scale.shape, 0, 2, "float32"), axis


@cases("quantize_linear", "dequantize_linear")
def linear(r, op):
    x, scale, zero, axis = draw_linear(r, op)
    attrs = rounding(r) | {"quant_axis": axis, "is_test": True}
    attrs["only_observer"] = x.dtype == "float32" and r.choice(False, False, True)
    inputs = {"X": x, "Scale": scale, "ZeroPoint": zero}
    # Paddle 3.3 runs PIR's dequantize_linear on quantize_linear's kernel, so it is no reference.
    return Op(op, inputs, attrs, ["Y"], pir=op == "quantize_linear")


@cases("quantize_linear", "dequantize_linear")
def exported_linear(r, op):
    x, scale, zero, axis = draw_linear(r, op)
    bits, round_type = rounding(r).values()
    settings = [axis, bits, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1, round_type, True, False]

    def convert(x, scale, zero):
        return getattr(paddle._C_ops, op)(x, scale, zero, scale + 0, scale + 0, *settings)[0]

    if op == "quantize_linear":
        return Fn(convert, x, Weight(scale), Weight(zero))
    scales = scale.reshape([-1 if i == axis else 1 for i in range(x.ndim)])
    real = (x * scales / (2 ** (bits - 1) - 1)).astype("float32")
    return Fn(convert, x.astype("float32"), Weight(scale), Weight(zero), expect=[real])


@cases("quantize_linear")
def refused(r, op):
    attrs, error = r.choice(
        ({"bit_length": 40}, "bits"),
        ({"quant_axis": 1}, "number of scales"),
        ({"qmax": 448}, "integer levels"),
    )
    return Op(op, {"X": r.floats([2, 3]), "Scale": r.floats([2])}, attrs, ["Y"], error=error)
