import paddle.nn.functional as F
from cases._unfused import (
    DROPOUT_MODES,
    UNQUANTISED,
    dropout_attrs,
    in_each_format,
    layer_norm,
    rms_norm,
    unfused,
)
from op_compute import MAJOR
from oracle import Op, cases


def draw_norm(r):
    axis = r.choice(2, 1)
    shape, size = [2, 2, 3], 3 if axis == 2 else 6
    arrays = {"x": r.floats(shape), "norm_weight": r.floats([size])}
    arrays["norm_bias"] = r.choice(None, r.floats([size]))
    arrays["residual"] = r.choice(None, r.floats(shape))
    if arrays["residual"] is not None and axis == 2:
        arrays["bias"] = r.choice(None, r.floats([size]))
    return arrays, axis


@cases("fused_bias_residual_layernorm")
def with_residual(r, op):
    (arrays, axis), alpha = draw_norm(r), r.choice(1.0, 0.7)
    has_residual = arrays["residual"] is not None
    only_sums = has_residual and arrays["norm_bias"] is None and r.flag()
    arrays |= {"norm_weight": None} if only_sums else {}

    def reference(x, norm_weight, norm_bias, residual, bias=None):
        x = x + (0 if bias is None else bias) + (residual * alpha if has_residual else 0)
        if only_sums:
            return x
        rows = x.flatten(axis).flatten(0, axis - 1)
        statistics = rows.mean(1), (rows.var(1, unbiased=False) + 1e-3).rsqrt()
        return layer_norm(x, norm_weight, norm_bias, 1e-3, axis), *statistics, x

    slots = ["out", "mean", "variance", *["residual_out"] * has_residual]
    expect = dict(zip(slots, unfused(reference, arrays), strict=False))
    if not has_residual and MAJOR == 3:
        expect["residual_out"] = arrays["x"][..., None][..., :0]
    attrs = UNQUANTISED | {"epsilon": 1e-3, "residual_alpha": alpha, "begin_norm_axis": axis}
    return in_each_format(op, arrays, attrs, expect, "mean variance residual_out")


@cases("fused_rms_norm_quant")
def rms(r, op):
    arrays, axis = draw_norm(r)
    has_residual = arrays["residual"] is not None

    def reference(x, norm_weight, norm_bias, residual, bias=None):
        x = x + (0 if bias is None else bias) + (residual if has_residual else 0)
        rows = x.flatten(axis)
        y = rms_norm(rows, norm_weight, norm_bias, 1e-3).reshape(x.shape)
        return y, x, (rows.square().mean(-1) + 1e-3).rsqrt()

    out, total, inverse = unfused(reference, arrays)
    expect = {"out": out} | ({"residual_out": total} if has_residual else {})
    attrs = UNQUANTISED | {"epsilon": 1e-3, "begin_norm_axis": axis}
    if MAJOR == 2:
        return Op("rms_norm", arrays, attrs, expect=expect)
    return in_each_format(op, arrays, attrs, expect | {"inv_var": inverse}, "residual_out")


@cases("fused_bias_residual_layernorm", "fused_rms_norm_quant")
def quantised(r, op):
    attrs = {"epsilon": 1e-3, "begin_norm_axis": 1, "quant_scale": 0.5}
    inputs = {"x": r.floats([2, 3]), "norm_weight": r.floats([3])}
    return Op(op, inputs, attrs, ["out"], error="quantised results")


@cases("fused_bias_dropout_residual_layer_norm")
def with_dropout(r, op):
    mode, shape = r.choice(*DROPOUT_MODES), [1, 2, 3]
    arrays = {"x": r.floats(shape), "residual": r.floats(shape)}
    arrays |= {name: r.floats([3]) for name in r.choice([], ["bias", "ln_scale", "ln_bias"])}

    def reference(x, residual, bias=0, ln_scale=None, ln_bias=None):
        y = F.dropout(x + bias, 0.3, training=False, mode=mode) + residual
        return layer_norm(y, ln_scale, ln_bias, 1e-3)

    inputs = {name.title().replace("_", ""): array for name, array in arrays.items()}
    attrs = dropout_attrs("dropout", 0.3, mode) | {"ln_epsilon": 1e-3}
    unread = "BiasDropoutResidualOut DropoutMaskOut LnMean LnVariance"
    return in_each_format(op, inputs, attrs, {"Y": unfused(reference, arrays)[0]}, unread)


def like_unfused(op, inputs, attrs, reference):
    """The reference takes the inputs in their order."""
    [out] = unfused(lambda **tensors: reference(*map(tensors.get, inputs)), inputs)
    return in_each_format(op, inputs, attrs, {"Out": out})


@cases("skip_layernorm")
def skip(r, op):
    inputs = {"X": r.floats([2, 2, 3]), "Y": r.floats([2, 2, 3])}
    inputs |= {"Scale": r.floats([3]), "Bias": r.floats([3])}
    attrs = {"epsilon": 1e-3, "begin_norm_axis": 2}
    return like_unfused(op, inputs, attrs, lambda x, y, *by: layer_norm(x + y, *by, 1e-3))


@cases("fused_fc_elementwise_layernorm")
def after_fc(r, op):
    inputs = {"X": r.floats([2, 2, 4]), "W": r.floats([4, 3]), "Y": r.floats([2, 2, 3])}
    inputs |= {slot: r.floats([3]) for slot in ("Bias0", "Scale", "Bias1")}
    attrs = {"x_num_col_dims": 2, "activation_type": r.choice("", "relu")}
    attrs |= {"epsilon": 1e-3, "begin_norm_axis": 2}

    def reference(x, weight, y, bias, *affine):
        product = F.linear(x, weight, bias)
        return layer_norm(
            (F.relu(product) if attrs["activation_type"] else product) + y, *affine, 1e-3
        )

    return like_unfused(op, inputs, attrs, reference)


@cases("fused_embedding_eltwise_layernorm")
def embeddings(r, op):
    shape, rows = r.choice([2, 3], [2, 3, 1]), r.integers(r.integer(2, 3), 2, 4)
    inputs = {"Ids": [r.ints(shape, 0, count - 1) for count in rows]}
    inputs |= {"Embs": [r.floats([count, 3]) for count in rows]}
    inputs |= {"Bias": r.floats([3]), "Scale": r.floats([3])}

    def reference(ids, tables, bias, scale):
        total = sum(F.embedding(i.reshape([2, 3]), t) for i, t in zip(ids, tables, strict=True))
        return layer_norm(total, scale, bias, 1e-3)

    return like_unfused(op, inputs, {"epsilon": 1e-3}, reference)
