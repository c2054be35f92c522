#!/usr/bin/env python3
"""Create the Python environments of Paddle 2.6 and Paddle 3 under build/, and print their paths.

SCULL_PADDLE2, SCULL_PADDLE3 and SCULL_PADDLE_LITE name interpreters to use instead.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SCULL = ROOT / "build" / "release" / "bin" / "scull"
# The cache of models that the scripts make, and the folder of published ones.
MODELS = Path(os.environ.get("SCULL_MODELS", ROOT / "build" / "models"))
CORPUS = Path(os.environ.get("SCULL_CORPUS", ROOT / "build" / "corpus"))
# One thread keeps Paddle's sums in one order, and so its results the same from run to run.
QUIET = {"OMP_NUM_THREADS": "1", "GLOG_minloglevel": "2", "PYTHONWARNINGS": "ignore"}


def python(paddle: int) -> str:
    """The interpreter that has this major version of Paddle, installed on first use."""
    return named(f"paddle{paddle}")


def named(name: str) -> str:
    """The interpreter that has requirements-NAME.txt, unless SCULL_NAME gives another."""
    if chosen := os.environ.get(f"SCULL_{name.upper()}"):
        return chosen
    folder = ROOT / "build" / name
    interpreter = str(folder / "bin" / "python")
    wanted = HERE / f"requirements-{name}.txt"
    installed = folder / wanted.name
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([interpreter, "-m", "pip", "install", "-q", "-r", wanted], check=True)
        shutil.copy(wanted, installed)
    return interpreter


def lite_python() -> str:
    """The interpreter that has Paddle-Lite, whose last wheel is for Python 3.7."""
    if chosen := os.environ.get("SCULL_PADDLE_LITE"):
        return chosen
    folder = ROOT / "build" / "paddlelite"
    interpreter = str(folder / "bin" / "python")
    if not (folder / "bin" / "paddle_lite_opt").exists():
        create = ["micromamba", "create", "-qy", "-p", str(folder), "-c", "conda-forge"]
        subprocess.run([*create, "python=3.7", "pip"], check=True)
        subprocess.run([interpreter, "-m", "pip", "install", "paddlelite==2.14rc0"], check=True)
    return interpreter


def run(paddle: int, script: Path, *arguments: object) -> int:
    """Runs a script with this major version of Paddle, and returns its exit status."""
    command = [python(paddle), str(script), *map(str, arguments)]
    return subprocess.run(command, env=os.environ | QUIET).returncode


def enter(paddle: int) -> None:
    """Restarts this script in that version's environment, unless it is there already."""
    if sys.executable != python(paddle):
        os.execv(python(paddle), [python(paddle), *sys.argv])


def update_page(page: Path, script: str, text: str) -> None:
    """Replaces the part of a page that a script writes, or adds it at the end."""
    start, end = f"<!-- Written by {script} -->\n", f"<!-- End of {script} -->\n"
    before, _, rest = (page.read_text("utf-8") if page.exists() else "").partition(start)
    page.write_text(f"{before}{start}{text}\n{end}{rest.partition(end)[2]}", "utf-8")


if __name__ == "__main__":
    print(python(2), python(3), sep="\n")
