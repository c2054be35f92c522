"""Seeded weights that keep a network's activations alive.

Random weights alone make deep activations vanish or explode, and then any runtime agrees with any
other. So each linear layer in turn is scaled until its output on a sample has unit size.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from model_cases import Array
from paddle.base import core
from paddle.base.proto import framework_pb2 as proto

LINEAR = {"conv2d", "depthwise_conv2d", "conv2d_transpose", "mul", "matmul", "matmul_v2"}
# By legacy slot or PIR operand: what multiplies, or is a variance.
POSITIVE = {
    *("elementwise_mul X", "elementwise_mul Y", "multiply 0", "multiply 1"),
    *("batch_norm Scale", "batch_norm Variance", "batch_norm_ 2", "batch_norm_ 3"),
    *("layer_norm Scale", "layer_norm 1"),
}
QUANTISED_RANGE = 8.0
# Near zero a swish is quadratic, so a chain of them blows up or dies with the slightest change of
# input. The layer before one is given this size, at which it is nearly a ReLU.
BEFORE_SWISH = 4.0


@dataclass
class Use:
    """The first op that reads a weight."""

    op: str
    slot: str
    shape: list[int]
    output: Any  # of a linear op in the top block, else None


def draw(rng: np.random.Generator, use: Use) -> Array:
    if use.slot == "InScale":
        return np.full(use.shape, QUANTISED_RANGE)
    if use.op in LINEAR:
        inputs = np.prod(use.shape[1:]) if len(use.shape) == 4 else use.shape[0]
        weights = rng.normal(0, inputs**-0.5, use.shape)
        # A lone vector is a detector's scale of distances. Negative ones turn boxes inside out.
        return np.abs(weights) if len(use.shape) == 1 else weights
    if f"{use.op} {use.slot}" in POSITIVE:
        return rng.uniform(0.75, 1.25, use.shape)
    # A matrix that is only added is a detector's table of anchor positions.
    return rng.uniform(0, 40, use.shape) if len(use.shape) == 2 else rng.normal(0, 0.1, use.shape)


def open_legacy(path: Path) -> tuple[Any, dict[str, Use]]:
    """The program up to its first control flow, without feeds and fetches, and its weights."""
    program = paddle.static.deserialize_program(path.read_bytes())
    top = program.global_block()
    uses = {
        name: Use("", "", list(var.shape), None)
        for name, var in top.vars.items()
        if var.persistable and var.type == core.VarDesc.VarType.LOD_TENSOR
    }
    dequantised = {op.input("X")[0]: op for op in top.ops if op.type == "fake_dequantize_max_abs"}
    end = next(i for i, op in enumerate(top.ops) if op.type == "fetch" or op.has_attr("sub_block"))
    for block in program.blocks:
        for index, op in enumerate(block.ops):
            output = None
            if block is top and index < end and op.type in LINEAR:
                output = op.output_arg_names[0]
                output = dequantised[output].output("Out")[0] if output in dequantised else output
            for slot in () if op.has_attr("sub_block") else op.input_names:
                for name in op.input(slot):
                    if name in uses and not uses[name].op:
                        uses[name] = Use(op.type, slot, uses[name].shape, output)
    for index in reversed(range(len(top.ops))):
        if index >= end or top.ops[index].type == "feed":
            top._remove_op(index, sync=False)
    return program, uses


def nested_ops(op: Any) -> Iterator[Any]:
    yield op
    for block in op.blocks():
        for inner in block.ops:
            yield from nested_ops(inner)


def open_pir(path: Path) -> tuple[Any, dict[str, Use]]:
    program = paddle.static.Program()
    core.deserialize_pir_program(str(path), program)
    ops = program.global_block().ops
    uses = {
        op.result(0).name: Use("", "", op.result(0).shape, None)
        for op in ops
        if op.name() == "builtin.parameter"
    }
    end = next(i for i, op in enumerate(ops) if op.name() == "pd_op.fetch" or op.num_regions())
    for index, outer in enumerate(ops):
        for op in nested_ops(outer):
            kind = op.name().split(".")[1]
            for slot, value in enumerate(op.operands_source()):
                source = value.get_defining_op()
                if source and source.name() == "builtin.parameter" and not uses[value.name].op:
                    output = op.result(0) if index < end and kind in LINEAR else None
                    uses[value.name] = Use(kind, str(slot), value.shape, output)
    for op in reversed(ops[end:]):
        op.erase()
    return program, uses


def seed_program(path: Path, sample: dict[str, Array], target: Path) -> None:
    """Writes a combined weights file for a program that has none."""
    paddle.enable_static()
    program, uses = (open_pir if path.suffix == ".json" else open_legacy)(path)
    rng = np.random.default_rng(0)
    weights = {name: draw(rng, uses[name]).astype(np.float32) for name in sorted(uses)}
    scope, cpu = core.Scope(), paddle.CPUPlace()
    for name, array in weights.items():
        scope.var(name).get_tensor().set(array, cpu)

    executor = paddle.static.Executor(cpu)
    places = {n: position(program, use.output) for n, use in uses.items() if use.output is not None}
    layers = sorted(places, key=places.__getitem__)
    kinds = [op.name() if path.suffix == ".json" else op.type for op in program.global_block().ops]
    outputs = [uses[name].output for name in layers]
    quantised = any(use.slot == "InScale" for use in uses.values())
    for index, name in enumerate(layers):
        output = executor.run(program, sample, outputs, scope=scope, return_numpy=False)[index]
        following = kinds[places[name] : places[layers[index + 1]]] if name != layers[-1] else []
        size = BEFORE_SWISH if any("swish" in kind for kind in following) else 1
        weights[name] *= size / root_mean_square(np.array(output))
        if quantised:
            # The logits are quantised too, so they should fill their range.
            boost = QUANTISED_RANGE / 3 if name == layers[-1] else 1
            weights[name] = (weights[name] * boost).round().clip(-127, 127)
        scope.var(name).get_tensor().set(weights[name], cpu)
    target.write_bytes(b"".join(map(tensor_stream, weights.values())))


def position(program: Any, output: Any) -> int:
    ops = program.global_block().ops
    if isinstance(output, str):
        return next(index for index, op in enumerate(ops) if output in op.output_arg_names)
    return int(ops.index(output.get_defining_op()))


def tensor_stream(array: Array) -> bytes:
    desc = proto.VarType.TensorDesc(data_type=proto.VarType.FP32, dims=array.shape)
    header: bytes = desc.SerializeToString()
    return struct.pack("<IQIi", 0, 0, 0, len(header)) + header + array.tobytes()


def root_mean_square(array: Array) -> float:
    return float(np.sqrt(np.mean(np.square(array, dtype=np.float64))))


def seed_layer(model: Any, *samples: Array) -> None:
    """The same for a paddle.nn.Layer, in one pass."""
    rng = np.random.default_rng(0)
    for name, weight in model.state_dict().items():
        if weight.ndim == 1:
            low, high = (0.75, 1.25) if name.endswith(("weight", "_variance")) else (-0.2, 0.2)
            weight.set_value(rng.uniform(low, high, weight.shape).astype(np.float32))

    has_swish = any("swish" in type(layer).__name__.lower() for layer in model.sublayers())

    def rescale(layer: Any, _inputs: Any, output: Any) -> Any:
        size = root_mean_square(output.numpy())
        if has_swish and output.ndim == 4 and output.shape[-1] > 1:
            size /= BEFORE_SWISH
        for weight in layer.parameters():
            weight.set_value(weight / size)
        return output / size

    linear = (paddle.nn.Conv2D, paddle.nn.Linear)
    hooks = [
        layer.register_forward_post_hook(rescale)
        for layer in model.sublayers()
        if isinstance(layer, linear)
    ]
    with paddle.no_grad():
        model(*map(paddle.to_tensor, samples))
    for hook in hooks:
        hook.remove()
