"""The module shares a process with other runtimes, which bring their own protobuf and Abseil."""

import importlib.util
import subprocess
import sys

import pytest

USES = {
    "scull": """
import numpy as np, scull
images = np.load("examples/digits/images.npy")
[scores] = scull.Predictor("examples/digits/model").run({"image": images})
assert scores.argmax(axis=1).tolist() == [*range(10)]
""",
    "paddle": """
import numpy as np, paddle.inference
prefix = "examples/digits/model/inference"
config = paddle.inference.Config(f"{prefix}.pdmodel", f"{prefix}.pdiparams")
images = paddle.to_tensor(np.load("examples/digits/images.npy"))
[scores] = paddle.inference.create_predictor(config).run([images])
assert scores.numpy().argmax(axis=1).tolist() == [*range(10)]
""",
    "onnxruntime": """
import numpy as np, onnxruntime.datasets
session = onnxruntime.InferenceSession(onnxruntime.datasets.get_example("sigmoid.onnx"))
assert np.allclose(session.run(None, {"x": np.zeros((3, 4, 5), np.float32)})[0], 0.5)
""",
    "torch": """
import torch
assert (torch.ones(2, 3) @ torch.ones(3, 2)).sum() == 12
""",
}


@pytest.mark.parametrize("scull_first", [True, False])
@pytest.mark.parametrize("other", ["paddle", "onnxruntime", "torch"])
def test_both_work_in_either_order(other, scull_first):
    if not importlib.util.find_spec(other):
        pytest.skip(f"{other} is not installed")
    first, second = ("scull", other) if scull_first else (other, "scull")
    subprocess.run([sys.executable, "-c", USES[first] + USES[second] + USES[first]], check=True)
