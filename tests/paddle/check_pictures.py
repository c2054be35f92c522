#!/usr/bin/env python3
"""Check that `scull run` prepares pictures as PaddleX, PaddleOCR, PaddleClas, PaddleDetection and
PaddleSeg do. Installs them under build/ on first use; SCULL_TOOLKITS names a Python that has them.
"""

import argparse
import fnmatch
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import environments

# Only a few files of each are run, so neither Paddle nor their other dependencies are needed.
TOOLKITS = ["paddleclas==2.6.0", "paddledet==2.6.0", "paddleocr==2.10.0", "paddleseg==2.8.0"]
# Tiny, square, halved exactly, long, and large.
SIZES = [(20, 31), (64, 64), (60, 82), (240, 300), (37, 1500), (701, 333), (1080, 1920)]


def enter() -> None:
    folder = environments.ROOT / "build" / "toolkits"
    python = os.environ.get("SCULL_TOOLKITS", str(folder / "bin" / "python"))
    if sys.executable == python:
        return
    if "SCULL_TOOLKITS" not in os.environ:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = [python, "-m", "pip", "install", "-q", "--no-compile"]
        wanted = environments.HERE / "requirements-toolkits.txt"
        subprocess.run([*install, "-r", str(wanted)], check=True)
        subprocess.run([*install, "--no-deps", *TOOLKITS], check=True)
    os.execv(python, [python, *sys.argv])


enter()
sys.path.append(str(environments.ROOT / "tests" / "cli"))

import numpy as np  # noqa: E402
import toolkit_cases as cases  # noqa: E402
import toolkits  # noqa: E402


def agrees(name: str, paths: list[Path], folder: Path) -> bool:
    toolkit, _, settings = cases.CASES[name]
    worst, differing, faults = 0.0, 0.0, []
    for path in paths:
        want, implied = toolkits.prepare(toolkit, settings, path)
        got, *others = cases.prepared_by_scull(environments.SCULL, name, path, folder)
        if got.shape != want.shape:
            faults.append(f"{path.stem}: shape {got.shape}, not {want.shape}")
            continue
        if implied is not None and not np.allclose(np.ravel(others), implied, rtol=1e-6):
            faults.append(f"{path.stem}: im_shape and scale_factor {others}, not {implied}")
        levels = abs(got - want) / cases.level(name)
        worst, differing = max(worst, levels.max()), max(differing, (levels > 0.1).mean())
        if levels.max() > 1.01:
            faults.append(f"{path.stem}: off by {levels.max():.1f}")
    print(f"{name:40} at most {worst:.2f} levels, in {differing:6.2%} of values", *faults)
    return not faults


def write_fixture(paths: list[Path]) -> None:
    prepared = [
        toolkits.prepare(toolkit, settings, paths[i % 2])
        for i, (toolkit, _, settings) in enumerate(cases.CASES.values())
    ]
    cases.FIXTURE.parent.mkdir(exist_ok=True)
    np.savez_compressed(
        cases.FIXTURE,
        names=list(cases.CASES),
        shapes=[image.shape for image, _ in prepared],
        samples=np.array([cases.sample(image) for image, _ in prepared], np.float32),
        implied=[[np.nan] * 4 if implied is None else implied for _, implied in prepared],
    )


def main(folder: Path) -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="of the cases to run")
    parser.add_argument("--fixtures", action="store_true", help="record answers for `make test`")
    arguments = parser.parse_args()
    paths = []
    for height, width in cases.FIXTURE_SIZES + ([] if arguments.fixtures else SIZES):
        paths.append(folder / f"{height}x{width}.png")
        cases.picture(height, width).save(paths[-1], compress_level=0)
    if arguments.fixtures:
        write_fixture(paths)
        return True
    names = fnmatch.filter(cases.CASES, arguments.pattern)
    count = sum(agrees(name, paths, folder) for name in names)
    print(f"{count} of {len(names)} cases agree, each on {len(paths)} pictures")
    return 0 < count == len(names)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(not main(Path(temporary)))
