#!/usr/bin/env python3
"""Compare Scull with Paddle on the files that Paddle's exporters, quantisers and converter write.

The models and Paddle's outputs are made once, in SCULL_MODELS/.writers.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import environments

environments.enter(3)

from model_cases import Case, program_file, run_scull, weights_file  # noqa: E402
from writers import lite  # noqa: E402

MODELS = environments.MODELS / ".writers"

# One small model of each kind, for `make test`.
FIXTURES = """
    layer.lstm_stacked.pir layer.global_variable.pir layer.rnn.pir
    static_ptq_onnx.convolutions static_qat_int8.convolutions weights_int8.shared
    imperative_qat_onnx.products ptq.square_products.pir
    lite_arm.nested lite_arm.collected lite_fp16.constants
    lite_int16.shared lite_int16.products lite_opencl.fusions
    lite_protobuf_int16.embedding lite_sparse.pruned lite_opencl.residual
    lite_opencl.stacked_activations lite_x86.static_ptq.convolutions lite_arm.static_ptq.shared
    lite_arm.static_ptq_onnx_full.attention
    optimized_onednn.convolutions optimized_onednn.activations optimized_onednn.residual.pir
    optimized_onednn.attention optimized_onednn.attention.pir optimized_onednn.fusions.pir
    training.adam training.adam.pir training.forward training.forward.pir
""".split()  # noqa: SIM905


def write_fixtures():
    root = environments.ROOT / "tests" / "fixtures" / "writers"
    shutil.rmtree(root, ignore_errors=True)
    for name in FIXTURES:
        model = MODELS / name
        (root / name).mkdir(parents=True)
        data = [*model.glob("case0/*.npy"), *model.glob("*.pdparams")]
        for file in {program_file(model), weights_file(model), *data} - {None}:
            shutil.copy(file, root / name)
        if (model / "case0").exists() and "noise" in Case.read(model / "case0").rules:
            (root / name / "rounded").touch()


def fault_in_refusal(model, scull):
    done = subprocess.run([scull, "run", model], capture_output=True, text=True)
    advises = "Export an inference model" in done.stderr and "plug-in" not in done.stderr
    return None if advises else f"no advice to export: {done.stderr}"


def fault_in(model, scull, settings):
    if model.name.startswith("training."):
        return fault_in_refusal(model, scull)
    case = Case.read(model / "case0")
    for flags in settings:
        try:
            _, fault = case.judge(run_scull(scull, model, case, ["--threads", "1", *flags]))
        except RuntimeError as refusal:
            fault = str(refusal).replace(f"{model}/", "")
        if fault:
            return " ".join([*flags, fault])
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", default=["*"], help="patterns of model names")
    add("--quick", action="store_true", help="leave out the runs with passes off")
    add("--made", action="store_true", help="check only the models that are there already")
    add("--fixtures", action="store_true", help="rewrite tests/fixtures/writers/")
    add("--scull", type=Path, default=environments.SCULL)
    args = parser.parse_args()

    if not environments.CORPUS.is_dir():
        print("skipped the published models: SCULL_CORPUS is not set")
    if not args.made:
        MODELS.mkdir(parents=True, exist_ok=True)
        os.environ["PYTHONPATH"] = str(environments.HERE)
        worker = environments.HERE / "writers" / "paddle_worker.py"
        if any(environments.run(version, worker, MODELS, *args.models) for version in (2, 3)):
            return 1
        lite.make(MODELS, args.models)

    if args.fixtures:
        write_fixtures()

    counts = Counter()
    for model in sorted(MODELS.iterdir()):
        if not any(fnmatch(model.name, pattern) for pattern in args.models):
            continue
        if not (model / "case0").exists() and not model.name.startswith("training."):
            counts["skipped, as their own tool fails (see log.txt)"] += 1
            continue
        fault = fault_in(model, args.scull, [[]] if args.quick else [[], ["--no-optimize"]])
        if fault:
            print(f"{model.name}: {fault}", flush=True)
        counts["failed" if fault else "passed"] += 1
    print("models:", ", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
