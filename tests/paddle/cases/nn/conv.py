import numpy as np
import paddle
import paddle.nn.functional as F
from cases._unexported import unexported
from oracle import Fn, Op, Weight, cases


def image_shape(batch, channels, sizes, layout):
    return [batch, *sizes, channels] if layout[-1] == "C" else [batch, channels, *sizes]


def draw(r, op):
    """An input, a filter and attributes that fit each other."""
    rank = 3 if "3d" in op else 2
    groups = r.choice(1, 2)
    ins, outs = groups * (1 if "depthwise" in op else r.integer(1, 2)), groups * r.integer(1, 2)
    window = r.integers(rank, 1, 5 - rank)
    dilations = r.integers(rank, 1, 2) if r.flag() else [1] * rank
    layout = r.choice(*(("NCHW", "NHWC") if rank == 2 else ("NCDHW", "NDHWC")))
    if "transpose" in op:
        sizes = r.integers(rank, 2, 5 - rank)
        weights = [ins, outs // groups, *window]
    else:
        sizes = [
            d * (k - 1) + r.integer(1, 5 - rank) for k, d in zip(window, dilations, strict=True)
        ]
        weights = [outs, ins // groups, *window]
    attrs = {
        "strides": r.integers(rank, 1, 5 - rank),
        "paddings": r.integers(rank * r.choice(1, 2), 0, 1),
        "dilations": dilations,
        "groups": groups,
        "padding_algorithm": r.choice("EXPLICIT", "EXPLICIT", "SAME", "VALID"),
        "data_format": layout,
    }
    dtype = r.choice("float32", "float32", "float64")
    x = r.floats(image_shape(r.choice(1, 1, 2), ins, sizes, layout), dtype=dtype)
    return x, r.floats(weights, dtype=dtype), attrs


@cases("conv2d", "depthwise_conv2d", "conv3d")
def convolution(r, op):
    x, weights, attrs = draw(r, op)
    return Op(op, {"Input": x, "Filter": weights}, attrs, ["Output"])


@cases("conv2d_transpose", "depthwise_conv2d_transpose", "conv3d_transpose")
def transposed(r, op):
    x, weights, attrs = draw(r, op)
    # Paddle's op knows the 3-d layouts only by their 2-d names.
    attrs["data_format"] = attrs["data_format"].replace("D", "")
    extra = [r.integer(0, stride - 1) for stride in attrs["strides"]]
    sizing = r.choice("none", "output_padding", "output_size")
    if sizing == "output_padding":
        attrs["output_padding"] = extra
    elif sizing == "output_size":
        attrs["padding_algorithm"] = "VALID"
        sizes = x.shape[1:-1] if attrs["data_format"][-1] == "C" else x.shape[2:]
        axes = zip(
            sizes, attrs["strides"], attrs["dilations"], weights.shape[2:], extra, strict=True
        )
        attrs["output_size"] = [(n - 1) * s + d * (k - 1) + 1 + e for n, s, d, k, e in axes]
    return Op(op, {"Input": x, "Filter": weights}, attrs, ["Output"])


@cases("conv2d", "conv2d_transpose")
def with_bias(r, op):
    """Paddle's plain kernels ignore Bias, so a pointwise product stands in for them."""
    x, matrix, bias = r.floats([r.choice(0, 1, 2), 3, 2, 2]), r.floats([2, 3]), r.floats([2])
    weights = (matrix.T if "transpose" in op else matrix)[:, :, None, None]
    result = np.einsum("oc,nchw->nohw", matrix, x) + bias[:, None, None]
    inputs = {"Input": x, "Filter": weights, "Bias": bias}
    return Op(op, inputs, {"data_format": "AnyLayout"}, expect={"Output": result})


@cases("depthwise_conv2d", "conv3d", "conv2d_transpose")
def exported_with_bias(r, op):
    rank = 3 if op == "conv3d" else 2
    x, gains, bias = r.floats([1, 2, *[2] * rank]), r.floats([2, 1, *[1] * rank]), r.floats([2])
    result = x * gains[:, 0] + bias.reshape(gains[:, 0].shape)
    if op == "conv2d_transpose":
        settings = [1, 1], [0, 0], [], [], "EXPLICIT", 2, [1, 1], "NCHW"
        return Fn(
            lambda *args: paddle._C_ops.conv2d_transpose_bias(*args),
            x,
            gains,
            bias,
            *settings,
            expect=[result],
        )
    attrs = {"strides": [1] * rank, "paddings": [0] * rank, "dilations": [1] * rank, "groups": 2}
    attrs |= {"padding_algorithm": "EXPLICIT", "data_format": "NCDHW" if rank == 3 else "NCHW"}
    inputs = {"input": x, "filter": gains, "bias": bias}
    return unexported(f"depthwise_conv{rank}d_bias", inputs, attrs, ["out"], result)


@cases("conv2d")
def refused(r, op):
    attrs, error = r.choice(
        ({"groups": 0}, "groups"),
        ({"groups": 2}, "channels of Input"),
        ({"strides": [0, 1]}, "strides"),
        ({"paddings": [1, 1, 1]}, "paddings"),
        ({"dilations": [4, 1]}, "does not fit"),
        ({"data_format": "CHWN"}, "data format"),
    )
    inputs = {"Input": r.floats([1, 1, 2, 2]), "Filter": r.floats([2, 1, 2, 2])}
    return Op(op, inputs, attrs, ["Output"], error=error)


@cases("conv2d", "depthwise_conv2d", "conv3d", "conv2d_transpose", "conv3d_transpose")
def exported(r, op):
    x, weights, attrs = draw(r, op)
    algorithm = attrs["padding_algorithm"]
    settings = {
        "stride": attrs["strides"],
        "padding": attrs["paddings"] if algorithm == "EXPLICIT" else algorithm,
        "dilation": attrs["dilations"],
        "groups": attrs["groups"],
        "data_format": attrs["data_format"],
    }
    convolve = getattr(F, op.removeprefix("depthwise_"))
    return Fn(lambda x, w: convolve(x, w, **settings), x, Weight(weights))


@cases("conv2d_transpose")
def exported_rows(r, op):
    x, weights = r.floats([1, 2, 4]), r.floats([2, 1, 3])
    size = r.choice(None, [10])

    def both(x, w):
        return F.conv1d(x, w, groups=2), F.conv1d_transpose(
            x, w, None, 2, groups=2, output_size=size
        )

    return Fn(both, x, Weight(weights), legacy=True)
