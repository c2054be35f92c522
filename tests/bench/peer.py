"""Runs one model in one of Scull's peers, for compare.py and dispatch.py.

    peer.py ENGINE MODEL THREADS FOLDER

It answers with a line of JSON once its library is imported, and then to each line of input. The
first makes it open the model, run FOLDER/inputs.npz and save FOLDER/outputs.npz. Each later one is
a number of seconds to keep running for.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.append(str(Path(__file__).resolve().parent.parent / "paddle"))
from model_cases import weights_file  # noqa: E402

Inputs = dict[str, Any]
Run = Callable[[], list[Any]]
# An engine imports its library, and returns the function that opens a model, which is timed.
Open = Callable[[Path, int, Inputs], Run]


def openvino() -> Open:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # makes it unimportable
    import openvino as ov

    core = ov.Core()

    def open_model(path: Path, threads: int, inputs: Inputs) -> Run:
        model = core.read_model(path)
        model.reshape({name: list(array.shape) for name, array in inputs.items()})
        settings = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",  # or it would choose bfloat16 where it can
            "INFERENCE_NUM_THREADS": threads,
        }
        request = core.compile_model(model, "CPU", settings).create_infer_request()
        for name, array in inputs.items():
            request.set_tensor(name, ov.Tensor(array, shared_memory=True))
        return lambda: list(request.infer(share_outputs=True).values())

    return open_model


def import_onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    ort.disable_telemetry_events()
    return ort


def onnxruntime(optimise: bool) -> Open:
    ort = import_onnxruntime()

    def open_model(path: Path, threads: int, inputs: Inputs) -> Run:
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        if not optimise:
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        return lambda: list(session.run(None, inputs))

    return open_model


def paddle(onednn: bool = False, int8: bool = False, optimise: bool = True) -> Open:
    from paddle import inference

    def open_model(path: Path, threads: int, inputs: Inputs) -> Run:
        config = inference.Config(str(path), str(weights_file(path.parent)))
        config.switch_ir_optim(optimise)
        config.disable_glog_info()
        config.set_cpu_math_library_num_threads(threads)
        config.enable_mkldnn() if onednn else config.disable_mkldnn()
        if int8:
            config.enable_mkldnn_int8()
        if path.suffix != ".json" and optimise and not onednn:
            config.enable_memory_optim()
        if "avx512f" not in Path("/proc/cpuinfo").read_text():
            config.delete_pass("self_attention_fuse_pass")  # its kernel would die of SIGILL
        predictor = inference.create_predictor(config)
        feeds = [(predictor.get_input_handle(name), array) for name, array in inputs.items()]
        fetches = [predictor.get_output_handle(name) for name in predictor.get_output_names()]

        def run() -> list[Any]:
            for handle, array in feeds:
                handle.copy_from_cpu(array)
            predictor.run()
            return [handle.copy_to_cpu() for handle in fetches]

        return run

    return open_model


ENGINES: dict[str, Callable[[], Open]] = {
    "openvino": openvino,
    "onnxruntime": lambda: onnxruntime(optimise=True),
    "onnxruntime-unoptimised": lambda: onnxruntime(optimise=False),
    "paddle": paddle,
    "paddle-unoptimised": lambda: paddle(optimise=False),
    "paddle-onednn": lambda: paddle(onednn=True),
    "paddle-onednn-int8": lambda: paddle(onednn=True, int8=True),
}


def memory_mib(field: str) -> float:
    [kib] = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kib) / 1024


def main() -> None:
    engine, model, threads, folder = sys.argv[1:]
    # The libraries print to standard output, so the answers take a descriptor of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    inputs = dict(np.load(Path(folder, "inputs.npz")))
    open_model = ENGINES[engine]()

    print("{}", file=answers)
    sys.stdin.readline()

    baseline = memory_mib("VmRSS")
    start = time.perf_counter()
    run = open_model(Path(model), int(threads), inputs)
    outputs = run()
    first_ms = (time.perf_counter() - start) * 1e3
    np.savez(Path(folder, "outputs.npz"), *outputs)
    del outputs
    print(json.dumps({"first_result_ms": first_ms}), file=answers)

    for line in sys.stdin:
        times: list[float] = []
        while sum(times) < float(line) * 1e3:
            start = time.perf_counter()
            run()
            times.append((time.perf_counter() - start) * 1e3)
        answer = {"median_ms": np.median(times), "added_mib": memory_mib("VmHWM") - baseline}
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    main()
