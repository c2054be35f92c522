"""A Paddle program as a list of PyTorch calls: those that a port of the model would make."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import scull_program_pb2 as proto
import torch
import torch.nn.functional as F

Call = Callable[..., Any]
# The field that holds each type of attribute, in the order of AttrType.
FIELDS = ["i", "f", "s", "ints", "floats", "strings", "b", "bools", "block_idx", "l"]
LAYERS = {"conv2d", "depthwise_conv2d", "conv2d_transpose", "matmul", "matmul_v2", "linear"}
# The slots that a call takes, in order.
SLOTS = [
    "X",
    "Input",
    "Ids",
    "Y",
    "Filter",
    "W",
    "Mean",
    "Variance",
    "Scale",
    "Bias",
    "ShapeTensor",
]
SLOTS += ["Start", "End", "Step"]
# The gains and variances among them.
POSITIVE = {("batch_norm", 2), ("batch_norm", 3), ("layer_norm", 1)}


@dataclass
class Op:
    type: str
    inputs: list[str]
    output: str
    attrs: dict[str, Any]


def read_op(desc: Any) -> Op:
    slots = {var.parameter.decode(): var.arguments for var in desc.inputs}
    results = {var.parameter.decode(): var.arguments for var in desc.outputs}
    attrs = {
        a.name.decode(): getattr(a, FIELDS[a.type]) for a in desc.attrs if a.type < len(FIELDS)
    }
    return Op(
        desc.type.decode(),
        [name.decode() for slot in SLOTS for name in slots.get(slot, [])],
        next(results[slot][0].decode() for slot in ("Out", "Output", "Y") if slot in results),
        {name: list(v) if hasattr(v, "append") else v for name, v in attrs.items()},
    )


def pool(a: dict[str, Any]) -> Call:
    if a["adaptive"]:
        return lambda x: F.adaptive_avg_pool2d(x, a["ksize"])
    function = F.max_pool2d if a["pooling_type"] == b"max" else F.avg_pool2d
    return lambda x: function(x, a["ksize"], a["strides"], a["paddings"])


def reshape(x: Any, sizes: Any) -> Any:
    return x.reshape([size or x.shape[axis] for axis, size in enumerate(sizes)])


def call_of(op: Op) -> Call:
    a = op.attrs
    window = [a.get(name) for name in ("strides", "paddings", "dilations", "groups")]
    calls: dict[str, Call] = {
        "conv2d": lambda x, w, bias=None: F.conv2d(x, w, bias, *window),
        "conv2d_transpose": lambda x, w, bias=None: F.conv_transpose2d(x, w, bias, *window[:2]),
        "linear": lambda x, w, bias: F.linear(x, w.T, bias),
        "matmul": lambda x, y: x @ (y.mT if a.get("trans_y") else y),
        "batch_norm": lambda *tensors: F.batch_norm(*tensors, eps=a["epsilon"]),
        "layer_norm": lambda x, w, bias: F.layer_norm(x, w.shape, w, bias, a["epsilon"]),
        "elementwise_add": torch.add,
        "elementwise_mul": torch.mul,
        "relu": torch.relu_,
        "sigmoid": torch.sigmoid,
        "swish": F.silu,
        "gelu": F.gelu,
        "hard_swish": F.hardswish,
        "hard_sigmoid": lambda x: F.hardsigmoid(x if a["slope"] < 0.17 else x * (6 * a["slope"])),
        "softmax": lambda x: x.softmax(a["axis"]),
        "scale": lambda x: x if a["scale"] == 1 else x * a["scale"],
        "nearest_interp_v2": lambda x: F.interpolate(x, scale_factor=a["scale"][0]),
        "concat": lambda *parts: torch.cat(parts, a["axis"]),
        "reshape2": lambda x, *sizes: reshape(x, sizes or a["shape"]),
        "transpose2": lambda x: x.permute(a["axis"]),
        "flatten_contiguous_range": lambda x: x.flatten(a["start_axis"], a["stop_axis"]),
        "squeeze2": lambda x: x.squeeze(a["axes"]),
        "lookup_table_v2": F.embedding,
        "shape": lambda x: x.shape,
        "slice": lambda x: x[a["starts"][0]],
        "fill_constant": lambda: int(a["value"]),
        "range": lambda *limits: torch.arange(*limits, device="cuda"),
    }
    calls |= dict.fromkeys(("assign", "cast", "dropout"), lambda x: x)
    calls |= {"depthwise_conv2d": calls["conv2d"], "matmul_v2": calls["matmul"]}
    return pool(a) if op.type == "pool2d" else calls[op.type]


class TorchProgram:
    """It serves the benchmark's models, and their answers are checked against Scull's."""

    def __init__(self, path: Path) -> None:
        block = proto.ProgramDesc.FromString(path.read_bytes()).blocks[0]
        feed, *ops, fetch = map(read_op, block.ops)
        self.input, self.output = feed.output, fetch.inputs[0]
        self.shapes = {
            var.name.decode(): list(var.type.dense_tensor.tensor.dims)
            for var in block.vars
            if var.persistable and var.type.HasField("dense_tensor")
        }
        self.ops: list[Op] = []
        for op in ops:
            last = self.ops[-1] if self.ops else op
            is_bias = op.type == "elementwise_add" and op.inputs[1] in self.shapes
            if is_bias and last.type in LAYERS and last.output == op.inputs[0]:
                kind = "linear" if last.type.startswith("matmul") else last.type
                self.ops[-1] = Op(kind, [*last.inputs, op.inputs[1]], op.output, last.attrs)
            else:
                self.ops.append(op)

    def seeded_weights(self, sample: Any) -> dict[str, Any]:
        """Each layer in turn is scaled to give values of unit size, so that none die away."""
        values = {self.input: sample}
        for op in self.ops:
            for place, name in enumerate(op.inputs):
                if name in self.shapes and name not in values:
                    multiplies = op.type == "elementwise_mul" or (op.type, place) in POSITIVE
                    noise = torch.randn(self.shapes[name], device="cuda")
                    is_matrix = noise.dim() > 1
                    values[name] = noise if is_matrix else multiplies + 0.1 * noise.clamp(-2, 2)
            if op.type in LAYERS and op.inputs[1] in self.shapes:
                result = call_of(op)(*(values[name] for name in op.inputs))
                values[op.inputs[1]] /= math.sqrt(result.square().mean())
            values[op.output] = call_of(op)(*(values[name] for name in op.inputs))
        return {name: values[name] for name in self.shapes}

    def bind(self, weights: dict[str, Any]) -> Call:
        last_use = {name: index for index, op in enumerate(self.ops) for name in op.inputs}
        steps = [
            (
                call_of(op),
                op.inputs,
                op.output,
                {n for n in op.inputs if last_use[n] == index} - {op.output},
            )
            for index, op in enumerate(self.ops)
        ]

        def run(x: Any) -> Any:
            values = {**weights, self.input: x}
            for call, inputs, output, dead in steps:
                values[output] = call(*[values[name] for name in inputs])
                for name in dead:
                    del values[name]
            return values[self.output]

        return run
