"""Paddle 1's layers, op by op. Paddle 2.6 runs and exports these ops, but has no API for them."""

import paddle
from paddle.base.core import VarDesc


def block():
    return paddle.static.default_main_program().current_block()


def variable(dtype="float32", **details):
    return block().create_var(dtype=dtype, **details)


def variable_of_kind(kind):
    return block().create_var(type=getattr(VarDesc.VarType, kind))


def append(op, inputs, outputs, **attrs):
    """Adds an op with these variables in its slots, and returns the outputs."""
    block().append_op(type=op, inputs=inputs, outputs=outputs, attrs=attrs)
    return list(outputs.values())


def apply(op, *operands, out=None, **attrs):
    """Adds an op of X, and perhaps Y, and returns its Out."""
    inputs = dict(zip("XY", operands, strict=False))
    return append(op, inputs, {"Out": variable() if out is None else out}, **attrs)[0]


def counter(value):
    return paddle.tensor.fill_constant([1], "int64", value, force_cpu=True)


def array(dtype="float32"):
    return variable(dtype, type=VarDesc.VarType.LOD_TENSOR_ARRAY)


def write(x, i, to):
    return append("write_to_array", {"X": x, "I": i}, {"Out": to})[0]


def read(source, i):
    return append("read_from_array", {"X": source, "I": i}, {"Out": variable(source.dtype)})[0]


def loop(condition):
    """A context whose ops run while the variable, which they update, is true."""
    return paddle.static.nn.control_flow.While(condition, is_test=True).block()


def beam_step(pre_ids, pre_scores, ids, scores, beam_size, end_id):
    inputs = {"pre_ids": pre_ids, "pre_scores": pre_scores, "ids": ids, "scores": scores}
    outputs = {
        "selected_ids": variable("int64", shape=[-1, 1], lod_level=2),
        "selected_scores": variable(shape=[-1, 1], lod_level=2),
        "parent_idx": variable("int32"),
    }
    return append("beam_search", inputs, outputs, level=0, beam_size=beam_size, end_id=end_id)[:2]


def beam_sentences(ids, scores, beam_size, end_id):
    outputs = {"SentenceIds": variable("int64"), "SentenceScores": variable()}
    inputs = {"Ids": ids, "Scores": scores}
    return append("beam_search_decode", inputs, outputs, beam_size=beam_size, end_id=end_id)
