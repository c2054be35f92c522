import numpy as np
import paddle
import paddle.incubate.nn.functional as fused
import paddle.nn.functional as F
from cases._unfused import (
    DROPOUT_MODES,
    UNQUANTISED,
    activate,
    dropout_attrs,
    exported,
    in_each_format,
    layer_norm,
    unfused,
)
from op_compute import MAJOR
from oracle import Op, cases


@cases("fused_feedforward")
def feedforward(r, op):
    dtype, mode = r.choice("float32", "float16"), r.choice(*DROPOUT_MODES)
    activation, norm_first = r.choice("relu", "gelu"), r.flag()
    residual, norm = r.flag() or not norm_first, "ln1" if norm_first else "ln2"
    shapes = {"x": [r.integer(1, 2), 2, 3], "linear1_weight": [3, 4], "linear2_weight": [4, 3]}
    shapes |= {"linear1_bias": [4], "linear2_bias": [3]} if r.flag() else {}
    arrays = {name: r.floats(shape, -1, 1, dtype) for name, shape in shapes.items()}
    arrays |= {f"{norm}_scale": r.floats([3]), f"{norm}_bias": r.floats([3])}

    def reference(x, **weights):
        affine = weights[f"{norm}_scale"], weights[f"{norm}_bias"]
        y = layer_norm(x, *affine, 1e-3) if norm_first else x
        y = activate(
            F.linear(y, weights["linear1_weight"], weights.get("linear1_bias")), activation
        )
        y = F.dropout(y, 0.1, training=False, mode=mode)
        y = F.linear(y, weights["linear2_weight"], weights.get("linear2_bias"))
        y = F.dropout(y, 0.3, training=False, mode=mode) + x * int(residual)
        return y if norm_first else layer_norm(y, *affine, 5e-4)

    expect = unfused(reference, arrays, dtype)
    attrs = {"pre_layer_norm": norm_first, "add_residual": residual}
    attrs |= {"ln1_epsilon": 1e-3, "ln2_epsilon": 5e-4, "act_method": activation, "ring_id": -1}
    attrs |= dropout_attrs("dropout1", 0.1, mode) | dropout_attrs("dropout2", 0.3, mode)
    inputs = {name.title().replace("_", ""): array for name, array in arrays.items()}
    unread = "Dropout1Mask Dropout2Mask Ln1Mean Ln1Variance Ln2Mean Ln2Variance"
    unread += " Linear1Out Ln1Out Dropout1Out Dropout2Out"
    return in_each_format(op, inputs, attrs, {"Out": expect[0]}, unread)


@cases("fused_gemm_epilogue")
def epilogue(r, op):
    attrs = {
        "trans_x": r.flag(),
        "trans_y": r.flag(),
        "activation": r.choice("none", "relu", "gelu"),
    }
    arrays = {
        "x": r.floats([3, 2] if attrs["trans_x"] else [2, 2, 3]),
        "y": r.floats([8, 3] if attrs["trans_y"] else [3, 8]),
        "bias": r.floats([8]),
    }

    def reference(x, y, bias):
        out = paddle.matmul(x, y, attrs["trans_x"], attrs["trans_y"]) + bias
        return {"none": out, "relu": F.relu(out), "gelu": F.gelu(out, True)}[attrs["activation"]]

    expect = unfused(reference, arrays)
    if attrs["activation"] != "relu" and r.flag():  # that would need 128 columns
        return exported(lambda **a: fused.fused_linear_activation(**a, **attrs), arrays, expect)
    return Op(op, {k.title(): v for k, v in arrays.items()}, attrs, expect={"Out": expect[0]})


@cases("fused_bias_act")
def bias_act(r, op):
    name, dtype = r.choice("gelu", "geglu", "swiglu"), r.choice("float32", "float16")
    shapes = {"x": [2, 4], "bias": r.flag() and [4]}
    shapes |= dict.fromkeys(["shift", "smooth"], r.flag() and [4 if name == "gelu" else 2])
    arrays = {slot: r.floats(shape, dtype=dtype) for slot, shape in shapes.items() if shape}

    def reference(x, bias=0, shift=0, smooth=1):
        return (activate(x + bias, name) + shift) * smooth

    expect = unfused(reference, arrays, dtype)
    attrs = UNQUANTISED | {"act_method": name, "compute_dtype": "default"}
    return in_each_format(op, arrays, attrs, {"out": expect[0]})


@cases("fused_bias_act")
def refused(r, op):
    attrs, error = r.choice(({"quant_scale": 0.5}, "quantised"), ({"act_method": "elu"}, "'elu'"))
    return Op(op, {"x": r.floats([2, 4])}, attrs, ["out"], error=error)


@cases("fused_dropout_add")
def dropout_add(r, op):
    arrays, mode = {"x": r.floats([2, 3]), "y": r.floats([2, 3])}, r.choice(*DROPOUT_MODES)
    expect = unfused(lambda x, y: F.dropout(x, 0.3, training=False, mode=mode) + y, arrays)
    attrs = {"p": 0.3, "is_test": True, "mode": mode, "seed": 0, "fix_seed": False}
    return in_each_format(op, arrays, attrs, {"out": expect[0]}, "seed_offset")


@cases("weight_only_linear")
def weight_only(r, op):
    bits, arch, dtype = r.choice(8, 4), r.choice(70, 80), r.choice("float16", "float32")
    group = r.choice(-1, 64) if MAJOR == 3 else -1
    top = 2 ** (bits - 1) - 1
    # Whole levels times a power of two, which quantising leaves as they are.
    levels = r.ints([64, 16], -top, top)
    levels[0] = top
    matrix = (levels * 2.0 ** -r.ints([16], bits, bits + 2)).astype("float16")
    options = {"arch": arch} | ({"group_size": group} if MAJOR == 3 else {})
    with paddle.base.dygraph.guard():
        packed = paddle.nn.quant.weight_quantize(
            paddle.to_tensor(matrix), f"weight_only_int{bits}", **options
        )
        weight, scale = (tensor.numpy() for tensor in packed)
    arrays = {"x": r.floats([1, 64], -1, 1, dtype), "weight": weight}
    arrays |= {"weight_scale": scale.astype(dtype)}
    arrays |= {"bias": r.choice(None, r.floats([16], dtype=dtype))}
    dense = {"x": arrays["x"], "weight": matrix, "bias": arrays["bias"]}
    attrs = options | {"weight_dtype": f"int{bits}"}
    return in_each_format(op, arrays, attrs, {"out": unfused(F.linear, dense, dtype)[0]})


@cases("fusion_repeated_fc_relu")
def repeated(r, op):
    sizes = r.integers(r.integer(3, 4), 2, 4)
    inputs = {
        "X": r.floats([2, sizes[0]]),
        "W": [r.floats(sizes[i : i + 2], -1, 2) for i in range(len(sizes) - 1)],
        "Bias": [r.floats([1, size], 0, 1) for size in sizes[1:]],
    }
    y = inputs["X"]
    for weight, bias in zip(inputs["W"], inputs["Bias"], strict=True):
        y = np.maximum(y @ weight + bias, 0)
    return in_each_format(op, inputs, {}, {"Out": y}, "ReluOut")


@cases("fusion_squared_mat_sub")
def squared(r, op):
    return Op(op, {"X": r.floats([2, 3]), "Y": r.floats([3, 4])}, {"scalar": r.real(0.1, 2)})
