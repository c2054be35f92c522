"""What Paddle-Lite's converter makes of the other models, with each of its options."""

import json
import subprocess
from dataclasses import replace
from fnmatch import fnmatch

import environments
from model_cases import Case, program_file, weights_file

INT8, INT16 = {"weights": "QUANT_INT8"}, {"weights": "QUANT_INT16"}
OPTIONS = {
    **{targets: {"targets": targets} for targets in ("arm", "x86", "opencl", "arm_metal")},
    "fp16": {"targets": "arm", "fp16": True},
    "int8": {"targets": "arm", **INT8},
    "int16": {"targets": "arm", **INT16},
    "x86_int16": {"targets": "x86", **INT16},
    "opencl_int16": {"targets": "opencl", **INT16},
    "fp16_int16": {"targets": "arm", "fp16": True, **INT16},
    "sparse": {"targets": "arm", "sparse": 0.4},
    "protobuf": {"targets": "arm", "protobuf": True},
    "protobuf_int16": {"targets": "arm", "protobuf": True, **INT16},
    "protobuf_sparse": {"targets": "arm", "protobuf": True, "sparse": 0.4},
}
# Models that are quantised already, which the converter turns into its int8 kernels.
QUANTIZED = ("static_ptq", "static_ptq_onnx", "static_ptq_onnx_full", "static_qat_channels")
QUANTIZED += ("imperative_qat_channels", "weights_int8", "weights_abs_max")
FOR_QUANTIZED = ("arm", "x86", "fp16", "sparse", "protobuf")
# The reference is the model before conversion, so rounding needs rules that allow noise.
AFTER_ROUNDING = {"close": "noise", "probabilities": "labels", "rows": "ignore", "exact": "ignore"}
# The converter takes the scales of this weight's columns for those of its rows.
MISCONVERTED = "*.static_ptq_onnx*.square_products"


def conversions(root):
    """The name of each converted model, its source and its options."""
    for source in [*sorted(root.iterdir()), *sorted(environments.CORPUS.glob("models/*"))]:
        if not (source / "case0").exists() or program_file(source).suffix in (".nb", ".json"):
            continue
        method, _, network = source.name.partition(".")
        if source.parent != root:
            network, options = source.name, OPTIONS
        elif method == "float":
            options = OPTIONS
        else:
            network, options = source.name, FOR_QUANTIZED if method in QUANTIZED else ()
        for option in options:
            name = f"lite_{option}.{network}"
            if not fnmatch(name, MISCONVERTED):
                yield name, source, OPTIONS[option]


def convert(source, options, folder):
    weights = weights_file(source)
    files = [program_file(source), weights] if weights else [source]
    worker = environments.HERE / "writers" / "lite_worker.py"
    with open(folder / "log.txt", "w") as log:
        command = [environments.lite_python(), worker, folder, json.dumps(options), *files]
        if subprocess.run(command, stdout=log, stderr=log).returncode != 0:
            return
    # Published models are deep enough to magnify even the rounding to 16 bits.
    deep = source.parent != folder.parent
    rounds = options.get("weights") == "QUANT_INT8" or ("weights" in options and deep)
    rounds |= source.name.startswith(("static", "imperative"))
    case = Case.read(source / "case0")
    rules = [AFTER_ROUNDING.get(rule, rule) if rounds else rule for rule in case.rules]
    replace(case, rules=rules).write(folder / "case0")


def make(root, patterns):
    for name, source, options in conversions(root):
        if not (root / name).exists() and any(fnmatch(name, pattern) for pattern in patterns):
            (root / name).mkdir()
            convert(source, options, root / name)
