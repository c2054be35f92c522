"""Paddle's oneDNN kernels compute most of these. check_writers.py has their PIR forms."""

import paddle
import paddle.nn.functional as F
from cases._unfused import in_each_format, unfused
from oracle import Op, cases


def on_onednn(op, inputs, attrs, outputs=("Out",), **options):
    return Op(op, inputs, attrs | {"use_mkldnn": True}, outputs, pir=False, **options)


def activation(r):
    name, alpha, beta = r.choice(
        *((name, 0.0, 0.0) for name in ("", "relu", "abs", "sigmoid", "tanh", "mish")),
        *((name, 0.0, 0.0) for name in ("gelu", "gelu_erf", "gelu_tanh")),
        ("leaky_relu", 0.2, 0.0),
        ("relu6", 0.0, 1.5),
        ("clip", -0.5, 1.0),
        ("swish", 1.3, 0.0),
        ("hard_swish", 0.25, 0.4),
        ("hard_sigmoid", 0.2, 0.4),
    )
    return {"fuse_activation": name, "fuse_alpha": alpha, "fuse_beta": beta}


def few_activations(r):
    return {"fuse_activation": r.choice("", "leaky_relu"), "fuse_alpha": 0.3, "fuse_beta": 0.0}


def convolution(r, rank):
    groups = r.choice(1, 2)
    inputs = {"Input": r.floats([1, 2, *[3] * rank])}
    inputs["Filter"] = r.floats([2, 2 // groups, *[2] * rank])
    inputs["Bias"] = r.floats([2])
    inputs["ResidualData"] = r.choice(None, r.floats([1, 2, *[2] * rank]))
    attrs = {"strides": [2] * rank, "paddings": [1] * rank, "padding_algorithm": "EXPLICIT"}
    return inputs, attrs | {"dilations": [1] * rank, "groups": groups, "data_format": "NCHW"}


def convolved(function, tensors, attrs):
    y = function(tensors["Input"], tensors["Filter"], tensors["Bias"], 2, 1, groups=attrs["groups"])
    return y if tensors["ResidualData"] is None else y + tensors["ResidualData"]


@cases("fused_conv2d", "fused_conv3d")
def onednn_convolution(r, op):
    inputs, attrs = convolution(r, 2 if op == "fused_conv2d" else 3)
    attrs |= few_activations(r) | {"fuse_residual_connection": inputs["ResidualData"] is not None}

    # Paddle's kernel leaves its result in oneDNN's own layout, which only a predictor undoes.
    def reference(**tensors):
        y = convolved(getattr(F, op.removeprefix("fused_")), tensors, attrs)
        return F.leaky_relu(y, attrs["fuse_alpha"]) if attrs["fuse_activation"] else y

    return on_onednn(op, inputs, attrs, expect={"Output": unfused(reference, inputs)[0]})


@cases("fused_conv2d_add_act", "conv2d_fusion")
def cudnn_convolution(r, op):
    (inputs, attrs), name = convolution(r, 2), r.choice("identity", "relu", "swish")

    def reference(**tensors):
        y = convolved(F.conv2d, tensors, attrs)
        return y if name == "identity" else getattr(F, name)(y)

    attrs |= {"activation": name, "split_channels": [], "fuse_alpha": 0.0}
    attrs |= {"exhaustive_search": False, "workspace_size_MB": 32}
    expect = {"Output": unfused(reference, inputs)[0]}
    if op == "conv2d_fusion":
        return Op(op, inputs, attrs, expect=expect)
    return in_each_format(op, inputs, attrs, expect)


@cases("fused_elementwise_add")
def activations(r, op):
    return on_onednn(op, {"X": r.floats([2, 3]), "Y": r.floats([3])}, activation(r))


@cases(*(f"fused_elementwise_{name}" for name in ("add", "sub", "mul", "div")))
def binary(r, op):
    attrs = few_activations(r) | {"axis": 1, "fused_output_scale": r.choice(1.0, 0.6)}
    attrs["fused_unsqueeze2_axes"] = r.choice(None, [1])
    return on_onednn(op, {"X": r.floats([2, 3, 2]), "Y": r.floats([3], 0.5, 2)}, attrs)


@cases("fused_elemwise_activation", "fused_elemwise_add_activation")
def functors(r, op):
    add, mul = "elementwise_add", "elementwise_mul"
    names = r.choice([add, "relu"], ["scale", add], [mul, "scale"], [mul, "tanh"])
    attrs = {"functor_list": names, "scale": 0.7}
    if op == "fused_elemwise_add_activation":
        attrs["functor_list"] = r.choice(["relu", "elementwise_add"], ["gelu", "elementwise_add"])
    return Op(op, {"X": r.floats([2, 3]), "Y": r.floats([3])}, attrs)


@cases("fused_softplus")
def softplus(r, op):
    attrs = {"beta": r.choice(1.0, 2.0), "fuse_activation": r.choice("tanh", "sqrt")}
    return on_onednn(op, {"X": r.floats([2, 3])}, attrs)


@cases("fused_matmul")
def product(r, op):
    attrs = few_activations(r) | {"matmul_alpha": r.choice(1.0, 0.4)}
    attrs |= {"fused_output_scale": r.choice(1.0, 0.6), "trans_y": r.flag()}
    inputs = {"X": r.floats([1, 2, 3, 3]), "Y": r.floats([1, 2, 3, 3])}
    form = r.choice("residual", "X", "Y", "Out")
    if form == "residual":
        inputs["ResidualData"], attrs["trans_x"] = r.floats([1, 2, 3, 3]), r.flag()
    else:
        attrs[f"fused_transpose_{form}"] = [0, 2, 1, 3]
        attrs[f"fused_reshape_{form}"] = [0, 0, 6] if form == "Out" else [0, 0, 2, 3]
        inputs |= {} if form == "Out" else {form: r.floats([1, 3, 6])}
    return on_onednn(op, inputs, attrs)


@cases("fused_transpose")
def transposed(r, op):
    name, shape, value = r.choice(
        ("fused_squeeze2_axes", [2, 1, 3, 2], [1]),
        ("fused_unsqueeze2_axes", [2, 3, 2], [1]),
        ("fused_reshape2_shape", [2, 3, 2], [4, -1]),
    )
    return on_onednn(op, {"X": r.floats(shape)}, {"axis": [0, 2, 1], name: value})


@cases("fusion_transpose_flatten_concat")
def detection_heads(r, op):
    parts = [r.floats([2, 2, r.integer(1, 2), 2]) for _ in range(2)]
    attrs = {"trans_axis": [0, 2, 3, 1], "flatten_axis": 1, "concat_axis": 1}

    def reference(parts):
        return paddle.concat([part.transpose([0, 2, 3, 1]).flatten(1) for part in parts], 1)

    return Op(op, {"X": parts}, attrs, expect={"Out": unfused(reference, {"parts": parts})[0]})


@cases("fused_matmul")
def refused(r, op):
    attrs, error = r.choice(({"Scale_x": 2.0}, "Scale_x"), ({"fuse_activation": "elu"}, "'elu'"))
    return on_onednn(op, {"X": r.floats([2, 2]), "Y": r.floats([2, 2])}, attrs, error=error)
