#!/usr/bin/env python3
"""Check that Paddle 2.6 runs what `scull convert` writes, and that safetensors reads it."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import environments

environments.enter(2)

import numpy as np  # noqa: E402
import paddle  # noqa: E402
import safetensors.numpy  # noqa: E402
from paddle import inference  # noqa: E402

DIGITS = environments.ROOT / "examples" / "digits"


def convert(folder: Path, *options: str) -> Path:
    out = folder / "".join(options)
    subprocess.run([environments.SCULL, "convert", DIGITS / "model", out, *options], check=True)
    return out


def run_in_paddle(*paths: Path) -> Any:
    config = inference.Config(*map(str, paths))
    config.disable_glog_info()
    predictor = inference.create_predictor(config)
    images = predictor.get_input_handle(predictor.get_input_names()[0])
    images.copy_from_cpu(np.load(DIGITS / "images.npy"))
    predictor.run()
    return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()


def main(folder: Path) -> None:
    expected = np.load(DIGITS / "probabilities.npy")
    for options, tolerance in (([], 1e-5), (["--fp16"], 2e-3), (["--int8"], 5e-3)):
        out = convert(folder, "--weights", "combined", *options)
        combined = run_in_paddle(out / "model.pdmodel", out / "model.pdiparams")
        np.testing.assert_allclose(combined, expected, atol=tolerance)
        separate = convert(folder, "--weights", "separate", *options)
        np.testing.assert_allclose(run_in_paddle(separate), expected, atol=tolerance)

        out = convert(folder, "--weights", "safetensors", *options)
        arrays = safetensors.numpy.load_file(out / "model.safetensors")
        assert set(arrays) == {path.name for path in separate.iterdir()} - {"__model__"}
        for name, array in arrays.items():
            tensor = paddle.base.core.LoDTensor()
            paddle.base.core.load_lod_tensor(tensor, str(separate / name))
            np.testing.assert_array_equal(array, np.array(tensor), strict=True)
    print("Paddle and safetensors agree")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
