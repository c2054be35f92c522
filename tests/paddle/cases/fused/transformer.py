import numpy as np
import paddle
import paddle.nn.functional as F
from cases._unfused import (
    activate,
    add_translated,
    attend,
    each,
    exported,
    layer_norm,
    rms_norm,
    rotate,
    unfused,
)
from op_compute import MAJOR
from oracle import Op, cases

BATCH, HEADS, SIZE, WIDTH, POSITIONS = 2, 2, 8, 3, 4
SLOTS = {
    "x": "X",
    "ln_scales": "LnScale",
    "ln_biases": "LnBias",
    "qkv_weights": "QKVW",
    "qkv_biases": "QKVBias",
    "linear_weights": "OutLinearW",
    "linear_biases": "OutLinearBias",
    "ffn_ln_scales": "FFNLnScale",
    "ffn_ln_biases": "FFNLnBias",
    "ffn1_weights": "FFN1Weight",
    "ffn1_biases": "FFN1Bias",
    "ffn2_weights": "FFN2Weight",
    "ffn2_biases": "FFN2Bias",
    "cache_kvs": "CacheKV",
    "pre_caches": "PreCaches",
    "rotary_embs": "RotaryPosEmb",
    "time_step": "TimeStep",
    "seq_lens": "SeqLengths",
    "attn_mask": "SrcMask",
}
# Where Paddle 3's slots differ from the arguments' names.
NEW_SLOTS = {
    "linear_weights": "out_linear_weights",
    "linear_biases": "out_linear_biases",
    "rotary_embs": "rotary_tensor",
    "seq_lens": "seq_lengths",
    "attn_mask": "src_mask",
}


class Stack:
    """Random layers, and what Paddle's unfused ops make of them."""

    def __init__(self, r, layers=1, dtype="float32"):
        self.layers, self.dtype = layers, dtype
        self.attrs = attrs = {"pre_layer_norm": r.flag(), "trans_qkvw": r.flag(), "epsilon": 1e-3}
        attrs |= {"act_method": r.choice("gelu", "geglu"), "rotary_emb_dims": r.choice(0, 1, 2)}
        if MAJOR == 3:
            attrs |= {"norm_type": r.choice("layernorm", "rmsnorm")}
            attrs |= {"use_neox_rotary_style": r.flag(), "gqa_group_size": r.choice(-1, 1)}
        self.shared = 1 if attrs.get("gqa_group_size") == 1 else HEADS
        heads = [3, HEADS, SIZE] if self.shared == HEADS else [HEADS + 2, SIZE]
        shapes = dict.fromkeys([name for name in SLOTS if name.endswith("s")][:12], (WIDTH,))
        shapes |= {
            "qkv_weights": [*heads, WIDTH] if attrs["trans_qkvw"] else [WIDTH, *heads],
            "qkv_biases": heads,
            "linear_weights": [HEADS * SIZE, WIDTH],
            "ffn1_weights": [WIDTH, 4],
            "ffn1_biases": [4],
            "ffn2_weights": [4 if attrs["act_method"] == "gelu" else 2, WIDTH],
        }
        self.weights = {name: self.draw(r, shape) for name, shape in shapes.items()}

    def draw(self, r, shape):
        return [r.floats(shape, -1, 1).round(1).astype(self.dtype) for _ in range(self.layers)]

    def caches(self, r, positions=POSITIONS):
        return self.draw(r, [2, BATCH, self.shared, positions, SIZE])

    def rotary(self, r, length):
        if not self.attrs["rotary_emb_dims"]:
            return {}
        # Both elements of a pair turn by the same angle.
        parts = self.attrs["rotary_emb_dims"]
        angles = r.floats([BATCH, 1, length, parts, 1, SIZE // parts // 2])
        angles = angles.repeat(2, 4 if self.attrs.get("use_neox_rotary_style", True) else 5)
        angles = angles.reshape(BATCH, 1, length, SIZE)
        return {"rotary_embs": np.stack([np.cos(angles), np.sin(angles)]).round(2)}

    def run(self, x, remember, mask=None, rotary_embs=None, **weights):
        """`remember(layer, [new keys, new values])` gives those to attend to."""
        attrs = self.attrs
        normalise = rms_norm if attrs.get("norm_type") == "rmsnorm" else layer_norm

        def attention(x, layer, own):
            matrix = own["qkv_weights"]
            matrix = matrix.reshape([-1, WIDTH]).T if attrs["trans_qkvw"] else matrix.flatten(1)
            heads = F.linear(x, matrix, own["qkv_biases"].flatten()).reshape([0, 0, -1, SIZE])
            q, k, v = heads.transpose([0, 2, 1, 3]).split([HEADS, self.shared, self.shared], 1)
            if rotary_embs is not None:
                how = not attrs.get("use_neox_rotary_style", True), attrs["rotary_emb_dims"]
                q, k = (rotate(part, *rotary_embs, *how) for part in (q, k))
            mixed = attend(q, *remember(layer, paddle.stack([k, v])), mask)
            return F.linear(mixed, own["linear_weights"], own["linear_biases"])

        def feedforward(x, _, own):
            x = activate(F.linear(x, own["ffn1_weights"], own["ffn1_biases"]), attrs["act_method"])
            return F.linear(x, own["ffn2_weights"], own["ffn2_biases"])

        for layer in range(self.layers):
            own = {name: weights[name][layer] for name in self.weights}
            for part, norm in (attention, "ln"), (feedforward, "ffn_ln"):
                affine = own[f"{norm}_scales"], own[f"{norm}_biases"], attrs["epsilon"]
                if attrs["pre_layer_norm"]:
                    x = x + part(normalise(x, *affine), layer, own)
                else:
                    x = normalise(x + part(x, layer, own), *affine)
        return x

    def in_lanes(self, cache):
        """As Paddle's kernels store it: the keys in runs of 16 bytes, position by position."""
        keys = cache[0].reshape(*cache.shape[1:4], -1, 16 // cache.itemsize).swapaxes(2, 3)
        return np.stack([keys.reshape(cache.shape[1:]), cache[1]])

    def case(self, arrays, reference):
        arrays |= self.weights
        out, *caches = unfused(reference, arrays, self.dtype)
        if caches:
            caches = each(self.in_lanes, caches)
            arrays["cache_kvs"] = each(self.in_lanes, arrays["cache_kvs"])
        if MAJOR == 3:
            return exported(lambda **values: self.add_op(arrays, values), arrays, [out, *caches])
        inputs = {SLOTS[name]: array for name, array in arrays.items()}
        expect = {"Out": out} | ({"CacheKVOut": caches} if caches else {})
        return Op("fused_multi_transformer", inputs, self.attrs, expect=expect)

    def add_op(self, arrays, values):
        arrays, values = ({NEW_SLOTS.get(k, k): v for k, v in d.items()} for d in (arrays, values))
        attrs = self.attrs | {"residual_alpha": 1.0, "ring_id": -1, "is_test": True}
        attrs |= {"dropout_rate": 0.0, "dropout_implementation": "upscale_in_train"}
        # PIR has only the form that works in place, which the translator tells by a reused name.
        outputs = {"out": "x"} | ({"cache_kv_outs": "cache_kvs"} if "cache_kvs" in arrays else {})
        return add_translated("fused_multi_transformer", arrays, values, attrs, outputs)


def ruled_out(allowed):
    return (allowed.astype("float32") - 1) * 1e9


@cases("fused_multi_transformer")
def sequences(r, op):
    stack, length = Stack(r, dtype=r.choice("float32", "float16")), 2
    extra = r.choice("none", "cache", "lengths", "prefix")
    prefix = int(extra == "prefix")
    arrays = {"x": r.floats([BATCH, length, WIDTH], dtype=stack.dtype)} | stack.rotary(r, length)
    arrays["attn_mask"] = r.floats([BATCH, 1, length, prefix + length], dtype=stack.dtype)
    arrays |= {"cache_kvs": stack.caches(r)} if extra != "none" else {}
    arrays |= {"pre_caches": stack.caches(r, prefix)} if prefix else {}
    arrays |= {"seq_lens": np.array([1, 2], "int32")} if extra == "lengths" else {}

    def reference(x, attn_mask, cache_kvs=(), pre_caches=(), seq_lens=None, **rest):
        counts = [prefix + length] * BATCH if seq_lens is None else seq_lens.tolist()
        is_token = paddle.arange(prefix + length) < paddle.to_tensor(counts)[:, None]

        def remember(layer, new):
            new = paddle.concat([pre_caches[layer], new], 3) if prefix else new
            for row, count in enumerate(counts if cache_kvs else []):
                cache_kvs[layer][:, row, :, :count] = new[:, row, :, :count]
            return new

        y = stack.run(x, remember, attn_mask + ruled_out(is_token)[:, None, None], **rest)
        return [y * is_token[:, prefix:, None].astype("float32"), *cache_kvs]

    return stack.case(arrays, reference)


@cases("fused_multi_transformer")
def step(r, op):
    stack, time = Stack(r), r.integer(1, POSITIONS - 1)
    arrays = {"x": r.floats([BATCH, 1, WIDTH]), "cache_kvs": stack.caches(r)} | stack.rotary(r, 1)
    arrays["time_step"] = np.array([time], "int32")
    arrays |= {"seq_lens": np.array([time, 1], "int32")} if r.flag() else {}
    arrays |= {"attn_mask": r.floats([BATCH, 1, 1, POSITIONS])} if r.flag() else {}

    def reference(x, cache_kvs, time_step, seq_lens=None, attn_mask=0, **rest):
        times = time_step.tile([BATCH]) if seq_lens is None else seq_lens
        ahead = paddle.arange(POSITIONS, dtype="int32") - times.reshape([-1, 1, 1, 1])

        def remember(layer, new):
            for row, position in enumerate(times.tolist()):
                cache_kvs[layer][:, row, :, position] = new[:, row, :, 0]
            return cache_kvs[layer]

        mask = ruled_out(ahead <= 0) + (ahead < 0).astype("float32") * attn_mask
        return [stack.run(x, remember, mask, **rest), *cache_kvs]

    return stack.case(arrays, reference)


@cases("fused_multi_transformer")
def generation(r, op):
    """A prompt and then a loop of steps, which see each other's caches only by their being changed
    in place, give what one causal pass over all of it does."""
    stack = Stack(r, layers=2)
    r.choices.clear()  # the other generators cover them
    stack.attrs["rotary_emb_dims"] = 0
    arrays = {"x": r.floats([BATCH, POSITIONS, WIDTH])} | stack.weights

    def reference(x, **weights):
        mask = ruled_out(paddle.ones([POSITIONS, POSITIONS]).tril())
        return stack.run(x, lambda _, new: new, mask, **weights)[:, -1:]

    def export(x, **weights):
        caches = each(np.zeros_like, stack.caches(r))
        weights["cache_kvs"] = [paddle.zeros(cache.shape) for cache in caches]

        def layers(length, **values):
            like = {"x": arrays["x"][:, :length], "cache_kvs": caches}
            like |= {"time_step": np.zeros(1, "int32")} if "time_step" in values else {}
            return stack.add_op(arrays | like, weights | values)[0]

        prompt = layers(2, x=x[:, :2])

        def body(time, _):
            return [time + 1, layers(1, x=x.gather(time, 1), time_step=time)]

        start = [paddle.full([1], 2, "int32"), prompt[:, -1:]]
        return paddle.static.nn.while_loop(lambda time, _: time < POSITIONS, body, start)[1]

    return exported(export, arrays, unfused(reference, arrays))


@cases("fused_multi_transformer")
def refused(r, op):
    inputs = {
        SLOTS[name]: [r.floats([1])] for name in SLOTS if name.endswith(("scales", "weights"))
    }
    inputs["X"] = r.floats([1, 1, 1])
    more, attrs, error = r.choice(
        ({"beam_offset": r.ints([1])}, {}, "beam_offset"),
        ({"TimeStep": r.ints([1])}, {}, "needs caches"),
        ({}, {"residual_alpha": 0.5}, "residual_alpha"),
    )
    return Op(op, inputs | more, attrs, error=error)
