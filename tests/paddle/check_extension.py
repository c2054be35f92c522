#!/usr/bin/env python3
"""Build tests/extension/paddle_ops.cc under each Paddle, export a model that uses its ops, and
compare Paddle's results with those of Scull, which loads the same source as a plug-in."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from environments import ROOT, SCULL, run

SOURCE = ROOT / "tests" / "extension" / "paddle_ops.cc"
FIXTURES = ROOT / "tests" / "fixtures" / "extension"


def use_every_op(ops: Any, x: Any, scores: Any, weight: Any) -> list[Any]:
    large = 2**40 + 5
    attrs = (large, "four", [large, 7], ["a", "b"])
    results = [
        *ops.pick_rows(x, scores, 3, 0.25, [2.0, 0.5], [2, 0], True),
        ops.pick_rows(x.astype("float64"), scores, 9, 0.5, [1.5], [1], False)[0],
        ops.call_ops(x),
        ops.sum_all([x, x * 2], weight, *attrs),
        ops.sum_all([x], None, *attrs),
        # These are exact, since how Paddle rounds to float16 depends on the compiler's flags.
        ops.polynomial(((x * 16).floor() / 4).astype("float16")).astype("float32"),
        ops.polynomial((x * 5).astype("int64")),
    ]
    # Later readers of an input see what was written to it, whether or not the op declares that.
    added, total, scribbled, first, second = (x * factor for factor in (2, 3, 4, 5, 6))
    twice = ops.add_into(added, ops.add_into(added, total))
    results += [twice + total, added]
    results.append(ops.scribble(scribbled) * scribbled)
    count, negated, more = ops.negate_all([first, second], x * 7)
    results += [count * first, negated[1] + more, ops.negate_all([x * 8], None)[0]]
    return results


def export(folder: Path) -> None:
    """Writes the model, its inputs and Paddle's results."""
    import numpy as np
    import paddle
    from paddle.utils.cpp_extension import load

    built = ROOT / "build" / f"extension{paddle.version.major}"
    built.mkdir(parents=True, exist_ok=True)
    flags = ["-O0", "-g0", f"-DPADDLE_{paddle.version.major}"]
    ops = load("paddle_ops", [str(SOURCE)], extra_cxx_cflags=flags, build_directory=str(built))
    random = np.random.default_rng(0)
    arrays = [random.uniform(-1, 1, (6, 3)), np.array([0.9, 0.1, 0.6, 0.2, 0.3, 0.8])]

    class Network(paddle.nn.Layer):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.ops = ops
            self.weight = self.create_parameter([3])

        def forward(self, x: Any, scores: Any) -> list[Any]:
            return use_every_op(self.ops, x, scores, self.weight)

    paddle.seed(0)
    specs = [
        paddle.static.InputSpec([-1, 3], name="x"),
        paddle.static.InputSpec([-1], name="scores"),
    ]
    prefix = folder / "inference"
    paddle.jit.save(paddle.jit.to_static(Network(), specs, full_graph=True), str(prefix))
    prefix.with_suffix(".pdiparams.info").unlink(missing_ok=True)

    # Paddle 3's predictor fails on this model, so the executor runs the files.
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, _, fetches = paddle.static.load_inference_model(str(prefix), executor)
    feed = {spec.name: array.astype(np.float32) for spec, array in zip(specs, arrays, strict=True)}
    for kind, values in (
        ("input", feed.values()),
        ("output", executor.run(program, feed, fetches)),
    ):
        for index, value in enumerate(values):
            np.save(folder / f"{kind}_{index}.npy", value)


def compare(folder: Path, scratch: Path) -> None:
    import numpy as np

    plugin = scratch / "ops.so"
    flags = ["-std=c++17", "-shared", "-fPIC", f"-I{ROOT / 'api' / 'extension'}"]
    subprocess.run(["c++", *flags, SOURCE, "-o", plugin], check=True)
    inputs = [f"-i{name}={folder / f'input_{i}.npy'}" for i, name in enumerate(["x", "scores"])]
    command = [str(SCULL), "run", str(folder), "--plugin", str(plugin), *inputs, "-o", str(scratch)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    expected = sorted(folder.glob("output_*.npy"))
    for path in expected:
        ours, theirs = np.load(scratch / path.name), np.load(path)
        assert ours.dtype == theirs.dtype and ours.shape == theirs.shape, path.name
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6, err_msg=path.name)
        else:
            np.testing.assert_array_equal(ours, theirs, path.name)
    print(f"{folder.name}: {len(expected)} results agree")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fixtures", action="store_true", help="keep the models for the tests")
    parser.add_argument("--in-paddle", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.in_paddle:
        flags = ["--fixtures"] if options.fixtures else []
        statuses = [run(n, Path(__file__), "--in-paddle", f"paddle{n}", *flags) for n in (2, 3)]
        return int(any(statuses))
    with tempfile.TemporaryDirectory() as scratch:
        folder = (FIXTURES if options.fixtures else Path(scratch)) / options.in_paddle
        export(folder)
        compare(folder, Path(scratch))
    return 0


if __name__ == "__main__":
    sys.exit(main())
