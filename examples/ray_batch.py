#!/usr/bin/env python3
"""Classifies a folder of pictures on Ray Data, on this machine or on a cluster.

pip install "ray[data]" pillow
examples/ray_batch.py MODEL PICTURES results.jsonl --size 224 224 --workers 2
"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import scull
from numpy.typing import NDArray

# Ray reads these as it is imported. The second keeps a local Ray on loopback.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
if not any(argument.startswith("--address") for argument in sys.argv):
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import ray  # noqa: E402

Batch = dict[str, NDArray[Any]]


class Classifier:
    """Ray pickles the predictor to each worker, so no worker needs the model's files."""

    def __init__(self, predictor: scull.Predictor, mean: list[float], std: list[float]) -> None:
        self.predictor = predictor
        self.mean, self.std = np.array(mean), np.array(std)

    def __call__(self, batch: Batch) -> Batch:
        pixels = batch["image"].reshape(*batch["image"].shape[:3], -1)
        x = ((pixels / 255 - self.mean) / self.std).astype(np.float32).transpose(0, 3, 1, 2)
        scores = self.predictor.run({self.predictor.inputs[0].name: x})[0]
        return {"path": batch["path"], "label": scores.argmax(axis=1), "score": scores.max(axis=1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("model", type=Path)
    parser.add_argument("pictures", help="a folder, or a URI, that every worker can read")
    parser.add_argument("results", type=Path, help="gets a line of JSON for each picture")
    parser.add_argument("--size", type=int, nargs=2, required=True, metavar=("HEIGHT", "WIDTH"))
    parser.add_argument("--mean", type=float, nargs="+", default=[0])
    parser.add_argument("--std", type=float, nargs="+", default=[1])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--address", help="of a Ray cluster; without it, one is started here")
    args = parser.parse_args()

    predictor = scull.Predictor(args.model, threads=1)
    is_gray = (predictor.inputs[0].shape or [0, 3])[1] == 1
    if args.address:
        ray.init(args.address)
    else:
        # One more than the workers, or nothing would be left to read the pictures.
        ray.init("local", num_cpus=args.workers + 1, include_dashboard=False, log_to_driver=False)

    pictures = ray.data.read_images(
        args.pictures,
        size=tuple(args.size),
        mode="L" if is_gray else "RGB",
        include_paths=True,
        override_num_blocks=8 * args.workers,
    )
    # Ray starts a worker that dies again, and gives it the batches that it had not finished.
    results = pictures.map_batches(
        Classifier,
        fn_constructor_args=(predictor, args.mean, args.std),
        batch_size=args.batch_size,
        compute=ray.data.ActorPoolStrategy(size=args.workers),
    )
    with args.results.open("w", buffering=1) as file:
        for row in results.iter_rows():
            print(json.dumps(row, default=lambda number: number.item()), file=file)


if __name__ == "__main__":
    main()
