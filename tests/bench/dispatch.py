#!/usr/bin/env python3
"""Time the dispatch of one op, on a chain of 10,000 tiny ones, beside ONNX Runtime.

Optimisation is off in both, and they take turns on one thread. The same chain also runs with the
example plug-ins' ops, which are called through the plug-in table.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parent.parent / "paddle"))
import environments  # noqa: E402

environments.enter(3)

import numpy as np  # noqa: E402
from engines import Peer, Result, Scull  # noqa: E402
from model_cases import Array, Case, run_scull  # noqa: E402
from onnx import TensorProto, helper, save  # noqa: E402

OPS = 10_000
TURNS = 9
SECONDS = 0.2
X = np.array([-1, 0, 1, 2], np.float32)

# Each of these ops is a relu. The values are its type and the source of its plug-in.
CHAINS = {
    "Scull": ("relu", None),
    "Scull, a plug-in in C": ("leaky", "leaky.c"),
    "Scull, a Paddle custom op": ("custom_relu", "custom_relu.cc"),
}


def build_plugin(source: str, scull: Path, folder: Path) -> Path:
    headers = scull.resolve().parent.parent / "include"
    compiler = ["cc"] if source.endswith(".c") else ["c++", "-std=c++17"]
    flags = ["-O2", "-shared", "-fPIC", f"-I{headers}", f"-I{headers / 'scull' / 'extension'}"]
    library = folder / f"{source}.so"
    path = environments.ROOT / "examples" / "plugins" / source
    subprocess.run([*compiler, *flags, path, "-o", library], check=True)
    return library


def write_program(path: Path, op_type: str) -> None:
    def op(kind: str, source: str, target: str, attrs: str = "") -> str:
        return (
            f"ops {{ type: '{kind}' inputs {{ parameter: 'X' arguments: '{source}' }}"
            f" outputs {{ parameter: 'Out' arguments: '{target}' }} {attrs} }}"
        )

    tensor = f"type: DENSE_TENSOR dense_tensor {{ tensor {{ data_type: FP32 dims: {X.size} }} }}"
    column = "attrs { name: 'col' type: INT i: 0 }"
    lines = [
        "blocks { idx: 0 parent_idx: -1",
        "vars { name: 'feed' type { type: FEED_MINIBATCH } persistable: true }",
        "vars { name: 'fetch' type { type: FETCH_LIST } persistable: true }",
        *(f"vars {{ name: 'v{index}' type {{ {tensor} }} }}" for index in range(OPS + 1)),
        op("feed", "feed", "v0", column),
        *(op(op_type, f"v{index}", f"v{index + 1}") for index in range(OPS)),
        op("fetch", f"v{OPS}", "fetch", column),
        "}",
    ]
    path.write_text("\n".join(lines))


def write_onnx(path: Path) -> None:
    nodes = [helper.make_node("Relu", [f"v{index}"], [f"v{index + 1}"]) for index in range(OPS)]
    first, last = (
        helper.make_tensor_value_info(f"v{index}", TensorProto.FLOAT, X.shape) for index in (0, OPS)
    )
    graph = helper.make_graph(nodes, "chain", [first], [last])
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 16)], ir_version=8), path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scull", type=Path, default=environments.SCULL)
    args = parser.parse_args()

    case = Case({"v0": X}, [np.maximum(X, 0)], ["exact"], "numpy", {})
    results = {title: Result() for title in [*CHAINS, "ONNX Runtime"]}

    def check(outputs: list[Array]) -> None:
        if fault := case.judge(outputs)[1]:
            sys.exit(fault)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        engines = {}
        for title, (op_type, source) in CHAINS.items():
            program = folder / f"{op_type}.pbtxt"
            write_program(program, op_type)
            flags = ["--no-optimize"]
            if source:
                flags += ["--plugin", str(build_plugin(source, args.scull, folder))]
            check(run_scull(args.scull, program, case, flags))
            engines[title] = Scull(args.scull, program, 1, *flags)
            engines[title].warm_up(case.inputs, folder)
        write_onnx(folder / "chain.onnx")
        peer = Peer("onnxruntime-unoptimised", folder / "chain.onnx", 1, case.inputs, folder)
        with contextlib.closing(peer):
            peer.ask()
            check(peer.open(results["ONNX Runtime"]))
            for _ in range(TURNS):
                for title, engine in engines.items():
                    engine.take_turn(SECONDS, results[title])
                peer.take_turn(SECONDS, results["ONNX Runtime"])

    medians = {}
    for title, result in results.items():
        times = [ms * 1e6 / OPS for ms in result.median_ms]
        medians[title] = median(times)
        print(f"{title}: {medians[title]:.1f} ns an op ({min(times):.1f} to {max(times):.1f})")
    print(f"ours over theirs: {medians['Scull'] / medians['ONNX Runtime']:.3f}")
    for title in list(CHAINS)[1:]:
        print(f"{title}: {medians[title] - medians['Scull']:.1f} ns more than a built-in op")
    return 0


if __name__ == "__main__":
    sys.exit(main())
