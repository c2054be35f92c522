import paddle
import paddle.nn.functional as F
from cases._unfused import DROPOUT_MODES, attend, dropout_attrs, in_each_format, layer_norm, unfused
from oracle import Op, cases

SLOTS = {
    "x": "X",
    "qkv_weight": "QKVW",
    "qkv_bias": "QKVBias",
    "linear_weight": "OutLinearW",
    "linear_bias": "OutLinearBias",
    "pre_ln_scale": "LnScale",
    "pre_ln_bias": "LnBias",
    "ln_scale": "Ln2Scale",
    "ln_bias": "Ln2Bias",
    "cache_kv": "CacheKV",
    "attn_mask": "SrcMask",
}
UNREAD = """
    LnMean LnVariance LnOut QKVOut QKVBiasOut TransposeOut2 QKOut QKTVOut SoftmaxOut
    AttnDropoutMaskOut AttnDropoutOut SrcMaskOut FMHAOut OutLinearOut DropoutMaskOut Ln2Mean
    Ln2Variance BiasDropoutResidualOut CacheKVOut
"""


@cases("fused_attention")
def layer(r, op):
    dtype, mode = r.choice("float32", "float16"), r.choice(*DROPOUT_MODES)
    batch, length, heads, size, past = r.integer(1, 2), r.integer(2, 3), 2, 2, r.choice(0, 2)
    width, norm_first, flat, biased = heads * size, r.flag(), r.flag(), r.flag()
    residual = r.flag() or not norm_first
    qkv_bias = [3 * width] if flat else [3, heads, size]
    shapes = {
        "x": [batch, length, width],
        "qkv_weight": [width, 3 * width] if flat else [3, heads, size, width],
        "qkv_bias": biased and qkv_bias,
        "linear_weight": [width, width],
        "linear_bias": biased and [width],
        "cache_kv": past and [2, batch, heads, past, size],
        "attn_mask": r.flag() and [batch, 1, length, past + length],
    }
    arrays = {name: r.floats(shape, -1, 1, dtype) for name, shape in shapes.items() if shape}
    norm = "pre_ln" if norm_first else "ln"
    arrays |= {f"{norm}_scale": r.floats([width]), f"{norm}_bias": r.floats([width])}

    def reference(x, qkv_weight, linear_weight, qkv_bias=None, linear_bias=None, **rest):
        affine = rest[f"{norm}_scale"], rest[f"{norm}_bias"]
        y = layer_norm(x, *affine, 1e-3) if norm_first else x
        matrix = qkv_weight if flat else qkv_weight.reshape([-1, width]).T
        y = F.linear(y, matrix, qkv_bias.flatten() if biased else None)
        qkv = y.reshape([0, 0, 3, heads, size]).transpose([2, 0, 3, 1, 4])
        cache = paddle.concat([rest["cache_kv"], qkv[1:]], 3) if past else qkv[1:]

        def dropout(x, rate=0.1):
            return F.dropout(x, rate, training=False, mode=mode)

        y = attend(qkv[0], cache[0], cache[1], rest.get("attn_mask"), dropout=dropout)
        y = dropout(F.linear(y, linear_weight, linear_bias), 0.3) + x * int(residual)
        y = y if norm_first else layer_norm(y, *affine, 5e-4)
        return [y, cache] if past else [y]

    expect = unfused(reference, arrays, dtype)
    attrs = {"pre_layer_norm": norm_first, "add_residual": residual, "ln_epsilon": 5e-4}
    attrs |= dropout_attrs("attn_dropout", 0.1, mode) | dropout_attrs("dropout", 0.3, mode)
    attrs |= {"num_heads": heads if flat else -1, "transpose_qkv_wb": flat}
    attrs |= {"epsilon": 1e-3, "ring_id": -1}
    inputs = {SLOTS[name]: array for name, array in arrays.items()}
    outputs = dict(zip(["Y", "CacheKVOut"], expect, strict=False))
    return in_each_format(op, inputs, attrs, outputs, UNREAD)


@cases("fused_attention")
def split_over_devices(r, op):
    inputs = {slot: r.floats([1, 1, 1]) for slot in ("X", "QKVW", "OutLinearW")}
    return Op(op, inputs, {"ring_id": 0}, ["Y"], error="ring_id")


@cases("multihead_matmul")
def projected(r, op):
    length, alpha = r.integer(2, 3), r.real(0.2, 1)
    inputs = {"Input": r.floats([2, length, 3]), "W": r.floats([3, 3, 4]), "Bias": r.floats([3, 4])}
    inputs["BiasQK"] = r.choice(None, r.floats([2, 1, 1, length]), r.floats([2, 2, length, length]))

    def reference(Input, W, Bias, BiasQK):  # noqa: N803
        parts = (F.linear(Input, W[:, i], Bias[i]).reshape([0, 0, 2, 2]) for i in range(3))
        return attend(*(part.transpose([0, 2, 1, 3]) for part in parts), BiasQK, alpha)

    attrs = {"alpha": alpha, "head_number": 2}
    attrs |= {"transpose_Q": False, "transpose_K": True, "transpose_V": False}
    return in_each_format(op, inputs, attrs, {"Out": unfused(reference, inputs)[0]})


@cases("self_dp_attention")
def packed(r, op):
    x, alpha = r.floats([r.integer(1, 2), 3, 3, 2, 2]), r.real(0.2, 1)
    [out] = unfused(lambda x: attend(*x.transpose([2, 0, 3, 1, 4]), scale=alpha), {"x": x})
    attrs = {"alpha": alpha, "head_number": 2}
    return in_each_format(op, {"X": x}, attrs, {"Out": out.reshape(len(x), 3, 2, 2)})
