"""Ordinary ops with the attributes that Paddle's oneDNN passes give them."""

import paddle.nn.functional as F
from cases._unfused import unfused
from oracle import Op, cases


@cases("conv2d")
def convolution(r, op):
    inputs = {"Input": r.floats([1, 2, 3, 3]), "Filter": r.floats([2, 2, 2, 2])}
    attrs = {"use_mkldnn": r.flag()}
    if not attrs["use_mkldnn"]:  # the plain kernel takes no notice
        return Op(op, inputs, attrs | {"fuse_activation": "relu"}, ["Output"], pir=False)
    # As Paddle wrote them before it had fused_conv2d.
    inputs |= {"Bias": r.floats([2]), "ResidualData": r.floats([1, 2, 2, 2])}
    attrs |= {"fuse_residual_connection": True}
    fused, after = r.choice(
        ({"fuse_relu": True}, F.relu),
        ({"fuse_activation": "relu6", "fuse_alpha": 6.0}, F.relu6),
        ({"fuse_activation": "hard_swish"}, F.hardswish),
    )

    def reference(**tensors):
        x, weight, bias, residual = map(tensors.get, inputs)
        return after(F.conv2d(x, weight, bias) + residual)

    return Op(op, inputs, attrs | fused, expect={"Output": unfused(reference, inputs)[0]})


@cases("fc")
def fc(r, op):
    inputs = {"Input": r.floats([2, 3]), "W": r.floats([3, 4]), "Bias": r.floats([4])}
    attrs = {"use_mkldnn": True, "fuse_activation": r.choice("", "tanh")}
    attrs["fused_output_scale"] = r.choice(None, 0.6)
    return Op(op, inputs, attrs, pir=False)


@cases("batch_norm")
def batch_norm(r, op):
    inputs = {slot: r.floats([2], 0.5, 1) for slot in ("Scale", "Bias", "Mean", "Variance")}
    attrs = {"is_test": True, "use_mkldnn": r.flag(), "fuse_with_relu": True}
    inplace = {"MeanOut": "Mean", "VarianceOut": "Variance"}
    return Op(op, {"X": r.floats([1, 2, 2, 3])} | inputs, attrs, ["Y"], inplace=inplace, pir=False)


@cases("elementwise_add")
def refused(r, op):
    name = r.choice("activation_type", "fuse_activation_type")
    inputs = {"X": r.floats([2]), "Y": r.floats([2])}
    return Op(op, inputs, {"use_mkldnn": True, name: "relu"}, error=f"'{name}' is not implemented")
