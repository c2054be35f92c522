"""Models and their cases on disk, and the rules by which two outputs agree.

A model's folder holds case<k>/ folders, each with input_<i>.npy, output_<i>.npy and case.json.
"""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Case:
    inputs: dict[str, Array]
    outputs: list[Array]
    rules: list[str]
    reference: str
    # An input's offsets, or a list of levels of them.
    lod: dict[str, list[Any]]
    # The levels of each output, if they are to be checked.
    output_lod: list[list[list[int]]] = field(default_factory=list)
    # For a model that draws random numbers.
    seed: int | None = None

    @staticmethod
    def read(folder: Path) -> "Case":
        spec = json.loads((folder / "case.json").read_bytes())
        inputs = {name: np.load(folder / f"input_{i}.npy") for i, name in enumerate(spec["inputs"])}
        outputs = [
            np.empty(0) if rule == "ignore" else np.load(folder / f"output_{i}.npy")
            for i, rule in enumerate(spec["compare"])
        ]
        lods = spec.get("lod", {}), spec.get("output_lod", [])
        return Case(inputs, outputs, spec["compare"], spec["reference"], *lods, spec.get("seed"))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for kind, arrays in (("input", list(self.inputs.values())), ("output", self.outputs)):
            for index, array in enumerate(arrays):
                np.save(folder / f"{kind}_{index}.npy", array)
        spec = {"inputs": list(self.inputs), "compare": self.rules, "reference": self.reference}
        rest = {"lod": self.lod, "output_lod": self.output_lod, "seed": self.seed}
        (folder / "case.json").write_text(json.dumps(spec | rest))

    def judge(self, outputs: Sequence[Array]) -> tuple[float, str | None]:
        """The largest error, as a share of the output's largest value, and what is wrong."""
        if len(outputs) != len(self.outputs):
            return np.inf, f"{len(outputs)} outputs, expected {len(self.outputs)}"
        largest = 0.0
        for index, (got, want, rule) in enumerate(
            zip(outputs, self.outputs, self.rules, strict=True)
        ):
            if rule == "ignore":
                continue
            if (got.dtype, got.shape) != (want.dtype, want.shape):
                found, wanted = f"{got.dtype}{list(got.shape)}", f"{want.dtype}{list(want.shape)}"
                return np.inf, f"output {index} is {found}, expected {wanted}"
            if rule == "rows":
                got = nearest_rows(got, want)
            error = float(np.abs(got.astype(float) - want).max() / (np.abs(want).max() or 1))
            largest = max(largest, error)
            if not agree(got, want, rule):
                return largest, f"output {index} fails the rule '{rule}', off by {error:.2g}"
        return largest, None


def nearest_rows(got: Array, want: Array) -> Array:
    """Detections of nearly equal score may come in either order, so pair them by content."""
    distance = np.abs(want[:, None] - got[None]) / (np.abs(want).max(axis=0) + 1e-9)
    return np.asarray(got[distance.max(axis=-1).argmin(axis=1)])


def agree(got: Array, want: Array, rule: str) -> bool:
    if rule == "exact":
        return np.array_equal(got, want)
    if rule == "close":
        return np.allclose(got, want, rtol=1e-3, atol=3e-4 * np.abs(want).max())
    if rule == "rows":
        return bool(np.all(np.abs(got - want) <= 1e-4 + 3e-4 * np.abs(want).max(axis=0)))
    if rule == "probabilities":
        ours, theirs = np.log(np.maximum([got, want], 1e-20))
        return np.allclose(ours, theirs, rtol=0, atol=5e-3)
    if rule == "classes":  # two classes may tie at a few pixels
        return bool((got == want).mean() >= 0.999)
    # Quantised models, in which one rounding moves single values a long way.
    if rule == "mask":
        regions = np.array([got, want]) > 0.3
        return bool(regions.all(axis=0).sum() >= 0.9 * regions.any(axis=0).sum() > 0)
    if rule == "labels":
        same = (got.argmax(axis=-1) == want.argmax(axis=-1)) | (want.max(axis=-1) <= 0.7)
        return bool(same.all() and np.abs(got - want).max(axis=-1).mean() <= 0.05)
    if rule == "logits":
        return bool(np.log(got / want).std() <= 0.04 * np.log(want).std())
    if rule == "noise":
        return bool(np.linalg.norm(got - want) <= 0.06 * np.linalg.norm(want))
    raise ValueError(f"unknown rule {rule}")


def program_file(model: Path) -> Path:
    patterns = ("*.pdmodel", "inference.json", "__model__", "model", "*.nb")
    return next(path for pattern in patterns for path in model.glob(pattern))


def weights_file(model: Path) -> Path | None:
    """None where each weight has a file of its own."""
    patterns = ("*.pdiparams", "__params__", "params")
    return next((path for pattern in patterns for path in model.glob(pattern)), None)


def seeded_input(rng: np.random.Generator, name: str, shape: Sequence[int]) -> Array:
    if name == "tokens":
        return rng.integers(0, 1000, shape)
    if name == "scale_factor":
        return np.ones(shape, np.float32)
    # Patches of several sizes: plain noise would pool to the same features every time.
    image = np.zeros(shape)
    height, width = shape[2:]
    for patch in (1, 4, 16, max(height, width)):
        coarse = rng.normal(0, 0.5, (*shape[:2], height // patch + 1, width // patch + 1))
        image += coarse[:, :, np.arange(height) // patch][..., np.arange(width) // patch]
    return image.astype(np.float32)


def input_flags(inputs: dict[str, Array], folder: Path) -> list[str]:
    """Saves the inputs in the folder, and returns the options that give them to `scull`."""
    flags = []
    for index, (name, array) in enumerate(inputs.items()):
        np.save(folder / f"input_{index}.npy", array)
        flags += ["-i", f"{name}={folder}/input_{index}.npy"]
    return flags


def read_lod(path: Path) -> list[list[int]]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [[int(offset) for offset in line.split(",")] for line in lines]


def run_scull(scull: Path, model: Path, case: Case, flags: Sequence[str] = ()) -> list[Array]:
    """Raises RuntimeError with Scull's message if it fails, or if an output's LoD is wrong."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [str(scull), "run", str(model), "-o", name, *input_flags(case.inputs, folder)]
        for input_name, lod in case.lod.items():
            for offsets in lod if isinstance(lod[0], list) else [lod]:
                command += ["--lod", f"{input_name}={','.join(map(str, offsets))}"]
        if case.output_lod:
            command.append("--write-lod")
        if case.seed is not None:
            command += ["--seed", str(case.seed)]
        done = subprocess.run([*command, *flags], capture_output=True, text=True, timeout=600)
        if done.returncode != 0:
            raise RuntimeError(done.stderr.strip() or f"exit status {done.returncode}")
        for index, wanted in enumerate(case.output_lod):
            if (found := read_lod(folder / f"output_{index}.lod")) != wanted:
                raise RuntimeError(f"output {index} has the LoD {found}, expected {wanted}")
        count = len(list(folder.glob("output_*.npy")))
        return [np.load(folder / f"output_{index}.npy") for index in range(count)]
