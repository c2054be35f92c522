"""Runs PaddleX's own predictors, in its environment, each on two inputs.

    paddlex_worker.py OUT FOLDER...

Each FOLDER is named after its family. OUT/FAMILY.json gets the two results, or the error.
"""

import json
import sys
import traceback
from pathlib import Path

import applications
import numpy as np
import pandas as pd
from environments import CORPUS
from paddlex_families import FAMILIES


def series(seed: int) -> pd.DataFrame:
    hours, rng = np.arange(48), np.random.default_rng(seed)
    columns = {name: np.sin(hours / rng.uniform(1, 4)) + rng.normal(0, 0.3, 48) for name in "ab"}
    return pd.DataFrame({"date": pd.date_range("2024-01-01", periods=48, freq="1h"), **columns})


def predict(folder: Path) -> list[dict]:
    from paddlex import create_model

    family = FAMILIES[folder.name]
    # Paddle 3.3 fails on most of these with oneDNN, which is the default.
    options = {"engine_config": {"run_mode": "paddle"}} if applications.BORROWED else {}
    model = create_model(family.model, model_dir=str(folder), **options)
    pictures = [str(CORPUS / "images" / name) for name in ("page.png", "astronaut.png")]
    inputs = [series(1), series(2)] if folder.name.startswith("series") else pictures
    results = [result for one in inputs for result in model.predict(one, **family.options)]
    applications.check_engine()
    return [{key: result[key] for key in family.results} for result in results]


def plain(value: object) -> object:
    return np.asarray(value).tolist()


if __name__ == "__main__":
    applications.borrow_paddle()
    for folder in map(Path, sys.argv[2:]):
        try:
            answer = predict(folder)
        except Exception:
            answer = {"error": traceback.format_exc()}
        Path(sys.argv[1], f"{folder.name}.json").write_text(json.dumps(answer, default=plain))
