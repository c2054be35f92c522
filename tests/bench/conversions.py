"""Paddle's models as ONNX, in float32 and in int8, for the peers that need it."""

import logging
import shutil
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import environments
import onnx
from model_cases import Array, program_file, weights_file


def to_onnx(folder: Path, inputs: dict[str, Array], path: Path) -> None:
    """paddle2onnx keeps `quantize_linear`, but knows none of the older quantising ops."""
    program = program_file(folder)
    is_pir = program.suffix == ".json"
    converter = Path(environments.python(3 if is_pir else 2)).with_name("paddle2onnx")
    command = [str(converter), "--model_dir", str(folder), "--save_file", str(path)]
    command += ["--model_filename", program.name, "--opset_version", "16"]
    command += ["--params_filename", weights_file(folder).name]
    # Its default optimiser tries to install packages. Both peers fold constants themselves.
    command += ["--optimize_tool", "None"] * is_pir
    done = subprocess.run(command, capture_output=True, text=True)
    if not path.exists():
        raise RuntimeError(f"paddle2onnx: {(done.stdout + done.stderr)[-300:]}")
    fix_shapes(path, inputs)


def fix_shapes(path: Path, inputs: dict[str, Array]) -> None:
    """Known sizes let a peer fold the shape arithmetic away."""
    model = onnx.load(path)
    for value in model.graph.input:
        dims = value.type.tensor_type.shape.dim
        for dim, size in zip(dims, inputs[value.name].shape, strict=True):
            dim.dim_value = size
    for value in model.graph.output:
        value.type.tensor_type.ClearField("shape")
    del model.graph.value_info[:]
    onnx.save(model, path)


def write_unrounded(source: Path, folder: Path) -> None:
    """A model that was trained with fake quantising ops, with plain scaling in their place."""
    from paddle.base.proto import framework_pb2 as proto

    program = proto.ProgramDesc.FromString(program_file(source).read_bytes())
    for op in program.blocks[0].ops:
        if not op.type.startswith("fake_"):
            continue
        # Of a pair, the first scales by 127 over a range, and the second by it over `max_range`.
        factor = next((127 / attr.f for attr in op.attrs if attr.name == "max_range"), 1)
        scale = proto.OpDesc(
            type="scale",
            inputs=[slot for slot in op.inputs if slot.parameter == "X"],
            outputs=[slot for slot in op.outputs if slot.parameter == "Out"],
        )
        scale.attrs.add(name="scale", type=proto.FLOAT, f=factor)
        scale.attrs.add(name="bias", type=proto.FLOAT, f=0)
        scale.attrs.add(name="bias_after_scale", type=proto.BOOLEAN, b=True)
        op.CopyFrom(scale)
    (folder / "inference.pdmodel").write_bytes(program.SerializeToString())
    shutil.copy(weights_file(source), folder / "inference.pdiparams")


def to_int8_onnx(folder: Path, inputs: dict[str, Array], path: Path) -> None:
    """The same weights through ONNX Runtime's quantiser, calibrated on these inputs.

    Both peers can run every convolution and linear layer of the result in integers.
    """
    from peer import import_onnxruntime

    ort = import_onnxruntime()
    from onnxruntime import quantization

    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        plain, folded = Path(name, "plain.onnx"), Path(name, "folded.onnx")
        write_unrounded(folder, Path(name))
        to_onnx(Path(name), inputs, plain)
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        ort.InferenceSession(plain, options, ["CPUExecutionProvider"])
        samples = iter([inputs])
        quantization.quantize_static(
            folded,
            path,
            SimpleNamespace(get_next=lambda: next(samples, None)),
            op_types_to_quantize=["Conv", "MatMul", "Gemm", "Add", "Relu", "MaxPool", "Resize"],
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
