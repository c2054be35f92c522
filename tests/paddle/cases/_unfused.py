"""For ops that Paddle computes only on a GPU: its unfused layers give the expected values."""

import numpy as np
import paddle
import paddle.nn.functional as F
from op_compute import MAJOR, add_host_op, dtype_of, variables
from oracle import Fn, Op

DROPOUT_MODES = {"upscale_in_train": "upscale_in_train", "downscale_in_infer": "downgrade_in_infer"}
UNQUANTISED = {
    "quant_scale": -1.0,
    "quant_round_type": 0,
    "quant_max_bound": 0.0,
    "quant_min_bound": 0.0,
}


def each(function, arrays):
    """Maps the arrays in a dict, whose values may also be lists of them, or None."""
    return paddle.utils.map_structure(lambda x: None if x is None else function(x), arrays)


def unfused(function, arrays, dtype="float32"):
    """The results of `function(**arrays)`, computed in float32 and then rounded."""

    def widened(array):
        return paddle.to_tensor(array.astype("float32") if array.dtype == "float16" else array)

    with paddle.base.dygraph.guard():
        results = paddle.utils.flatten(function(**each(widened, arrays)))
        return [np.asarray(result.numpy(), dtype) for result in results]


def exported(function, arrays, expect, **options):
    """A case that exports `function(**arrays)`."""

    def call(*values):
        remaining = iter(values)
        return function(**each(lambda _: next(remaining), arrays))

    given = [array for array in paddle.utils.flatten(arrays) if array is not None]
    return Fn(call, *given, expect=expect, **options)


def add_translated(op, arrays, values, attrs, outputs):
    """Adds the PIR op that Paddle's translator makes of a legacy one, and returns its results.

    The CPU wheels refuse to build these ops from Python. The arrays describe the values, by slot,
    and `outputs` has an array like each result, or the name of the input slot that it overwrites.
    """
    legacy = paddle.base.core.ProgramDesc()
    block = legacy.block(0)

    def declared(slot, value):
        for name, array in variables(slot, value).items():
            block.var(name.encode()).set_shape(list(array.shape))
            block.var(name.encode()).set_dtype(dtype_of(array))
        return list(variables(slot, value))

    inputs = {slot: declared(slot, value) for slot, value in arrays.items()}
    results = {s: inputs[v] if isinstance(v, str) else declared(s, v) for s, v in outputs.items()}
    for column, name in enumerate(paddle.utils.flatten(inputs)):
        add_host_op(block, "feed", "feed", name, column)
    desc = block.append_op()
    desc.set_type(op)
    for slot, names in inputs.items():
        desc.set_input(slot, names)
    for slot, names in results.items():
        desc.set_output(slot, names)
    for name, value in attrs.items():
        desc._set_attr(name, value)
    for column, name in enumerate(name for names in results.values() for name in names):
        add_host_op(block, "fetch", name, "fetch", column)

    program = paddle.pir.translate_to_pir(legacy)
    given = {k: v for slot in arrays for k, v in variables(slot, values[slot]).items()}
    target = paddle.base.libpaddle.pir.get_current_insertion_point().block()
    fetched = []
    for translated in program.global_block().ops:
        if translated.name() == "pd_op.feed":
            translated.result(0).replace_all_uses_with(given[translated.attrs()["name"]])
        elif translated.name() == "pd_op.fetch":
            fetched.append(translated.operand_source(0))
            translated.erase()
        else:
            target.move_op_to_block_end(translated)
    return fetched


def in_each_format(op, inputs, attrs, expect, unread=""):
    """A legacy op for Paddle 2, and its translation for Paddle 3, which needs every attribute.

    `unread` names the op's other outputs.
    """
    if MAJOR == 2:
        return Op(op, inputs, attrs, expect=expect)
    results = [array for slot in expect.items() for array in variables(*slot).values()]
    outputs = expect | {slot: results[0] for slot in unread.split() if slot not in expect}

    def export(**values):
        return add_translated(op, inputs, values, attrs, outputs)[: len(results)]

    return exported(export, inputs, results)


def dropout_attrs(prefix, rate, mode):
    names = "rate", "implementation", "fix_seed", "seed"
    values = rate, DROPOUT_MODES[mode], False, 0
    return {f"{prefix}_{k}": v for k, v in zip(names, values, strict=True)} | {"is_test": True}


def layer_norm(x, scale, bias, epsilon, axis=-1):
    return F.layer_norm(x, x.shape[axis:], scale, bias, epsilon)


def rms_norm(x, scale, bias, epsilon):
    y = x * paddle.rsqrt(x.square().mean(-1, keepdim=True) + epsilon) * scale
    return y if bias is None else y + bias


def activate(x, name):
    if name in ("geglu", "swiglu"):
        gate, value = x.chunk(2, -1)
        return (F.gelu if name == "geglu" else F.silu)(gate) * value
    return getattr(F, name)(x)


def attend(q, k, v, mask=None, scale=None, dropout=lambda weights: weights):
    """From [batch, heads, length, size] to [batch, length, heads * size]."""
    k, v = (x.repeat_interleave(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = paddle.matmul(q, k, transpose_y=True) * (scale or q.shape[-1] ** -0.5)
    weights = dropout(F.softmax(scores if mask is None else scores + mask))
    return paddle.matmul(weights, v).transpose([0, 2, 1, 3]).flatten(2)


def rotate(x, cos, sin, neighbours, parts=1):
    if neighbours:
        turned = paddle.stack([-x[..., 1::2], x[..., 0::2]], -1).reshape(x.shape)
    else:
        halves = x.chunk(2 * parts, -1)
        turned = paddle.concat([halves[i ^ 1] * (i % 2 * 2 - 1) for i in range(2 * parts)], -1)
    return x * cos + turned * sin
