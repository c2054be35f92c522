import numpy as np
import paddle
from cases._unexported import unexported
from oracle import Fn, Op, cases


@cases("fused_softmax_mask", "fused_softmax_mask_upper_triangle")
def attention_weights(r, op):
    # Paddle has these for GPUs only.
    x = r.floats([r.integer(1, 2), 2, *[r.integer(1, 3)] * 2])
    if op == "fused_softmax_mask":
        inputs = {"X": x, "Mask": (mask := r.floats([len(x), 1, *x.shape[2:]]))}
    else:
        inputs, mask = {"X": x}, np.triu(np.full(x.shape[2:], -np.inf, "float32"), 1)
    weights = np.exp(x + mask)
    out = weights / weights.sum(-1, keepdims=True)
    exported = Fn(lambda *xs: getattr(paddle._C_ops, op)(*xs), *inputs.values(), expect=[out])
    return r.choice(Op(op, inputs, expect={"Out": out}), exported)


@cases("flash_attn", "memory_efficient_attention")
def attention(r, op):
    # These too are for GPUs only.
    causal, is_flash = r.flag(), op == "flash_attn"
    batch, shared, size = r.integers(3, 1, 2)
    queries, group = r.integer(2, 3), r.choice(1, 2)
    keys = queries + r.choice(0, 2) * is_flash if causal else r.integer(1, 3)
    dtype = r.choice("float32", "float16")
    q = r.floats([batch, queries, shared * group, size + 1], dtype=dtype)
    k, v = (r.floats([batch, keys, shared, size + 1], dtype=dtype) for _ in "kv")
    mask = r.choice(None, r.floats([batch, 1, queries, keys], dtype=dtype))
    scale = -1.0 if is_flash else r.choice(-1.0, 0.3)

    wide_k, wide_v = (np.repeat(x, group, 2).astype("float64") for x in (k, v))
    scores = np.einsum("bqhd,bkhd->bhqk", q, wide_k) * (scale if scale > 0 else (size + 1) ** -0.5)
    weights = np.exp(scores if mask is None else scores + mask)
    weights = np.tril(weights, keys - queries) if causal else weights
    out = np.einsum("bhqk,bkhd->bqhd", weights / weights.sum(-1, keepdims=True), wide_v)
    if is_flash:
        inputs = {"q": q, "k": k, "v": v, "attn_mask": mask}
        attrs = {"dropout": 0.0, "return_softmax": False, "rng_name": ""}
        outputs = ["out", "softmax", "softmax_lse", "seed_offset"]
    else:
        inputs = {"query": q, "key": k, "value": v, "bias": mask}
        attrs = {"scale": scale, "max_seqlen_q": -1, "max_seqlen_k": -1, "dropout_p": 0.0}
        outputs = ["output", "logsumexp", "seed_and_offset"]
    attrs |= {"causal": causal, "is_test": True}
    out = out.astype(dtype)
    if r.flag():
        return unexported(op, inputs, attrs, outputs, out, doubles=["dropout_p"])
    return Op(op, inputs, attrs, expect={outputs[0]: out})


@cases("flash_attn")
def refused(r, op):
    shape, error = r.choice(([1, 1, 2, 2], "being causal"), ([1, 2, 3, 2], "cannot share"))
    inputs = {"q": r.floats([1, 2, 2, 2]), "k": r.floats(shape), "v": r.floats(shape)}
    return Op(op, inputs, {"causal": True}, ["out"], error=error)


@cases("memory_efficient_attention")
def earlier_keys(r, op):
    inputs = {"query": r.floats([1, 2, 1, 2])}
    inputs |= {slot: r.floats([1, 3, 1, 2]) for slot in ("key", "value")}
    return Op(op, inputs, {"causal": True}, ["output"], error="being causal")


@cases("flash_attn")
def mask_of_bools(r, op):
    inputs = {name: r.floats([1, 2, 1, 2]) for name in "qkv"}
    inputs["attn_mask"] = np.eye(2, dtype=bool).reshape(1, 1, 2, 2)
    return Op(op, inputs, {}, ["out"], error="cannot be bool")
