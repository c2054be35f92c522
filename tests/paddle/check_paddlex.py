#!/usr/bin/env python3
"""Compare Scull with Paddle 3 through PaddleX's own predictors, on a model of each family.

The weights are seeded. Models and Paddle's results are made once, in SCULL_MODELS/.paddlex.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import applications
import environments
from environments import CORPUS, MODELS, ROOT
from paddlex_families import FAMILIES

CACHE = MODELS / ".paddlex"
# Pixels and labels are rounded from reals, so a few may fall the other way.
SHARE_THAT_MAY_DIFFER = 1e-3


def in_paddlex(script: str, *arguments: object, paddle: str | None = None) -> None:
    command = [applications.python("paddlex"), environments.HERE / script, *arguments]
    done = subprocess.run(command, env=applications.variables(paddle), capture_output=True)
    if done.returncode != 0:
        sys.exit(done.stderr.decode(errors="replace")[-4000:])


def is_made(name: str) -> bool:
    results = CACHE / f"{name}.json"
    return results.exists() and "error" not in json.loads(results.read_bytes())


def make(names: list[str]) -> None:
    """Fills each family's folder with its model, and CACHE with Paddle's results."""
    published = {name: FAMILIES[name].program for name in names if FAMILIES[name].program}
    for paddle in (2, 3) if published else ():
        environments.run(paddle, environments.HERE / "model_worker.py", *published.values())
    for name in names:
        family, folder = FAMILIES[name], CACHE / name
        folder.mkdir(parents=True, exist_ok=True)
        settings = {"Global": {"model_name": family.model}} | family.settings
        (folder / "inference.yml").write_text(json.dumps(settings))
        if family.program:
            for file in (MODELS / family.program).glob("*.*"):
                shutil.copyfile(file, folder / f"inference{file.suffix}")
    if exports := [a for name in names if name not in published for a in (name, CACHE / name)]:
        in_paddlex("paddlex_networks.py", *exports, paddle="paddle3")
    in_paddlex("paddlex_worker.py", CACHE, *(CACHE / name for name in names), paddle="paddle3")


def leaves(value: object, path: str = "") -> list[tuple[str, object]]:
    if isinstance(value, dict):
        inner = (leaf for key in value for leaf in leaves(value[key], f"{path}.{key}"))
        return [(path, f"keys {list(value)}"), *inner]
    if isinstance(value, list):
        return [(path, f"{len(value)} items"), *(leaf for v in value for leaf in leaves(v, path))]
    return [(path, value)]


def difference(got: object, expected: object) -> str | None:
    """Reals must be within 0.1%, which no NaN is, and all else equal."""
    ours, theirs = leaves(got), leaves(expected)
    wrong = [
        (path, a, b)
        for (path, a), (_, b) in zip(ours, theirs, strict=False)
        if not (abs(a - b) <= 1e-3 * abs(b) + 1e-4 if type(a) is type(b) is float else a == b)
    ]
    pixels = [leaf for leaf in wrong if leaf[0].endswith((".doctr_img", ".pred", ".masks"))]
    if len(pixels) <= SHARE_THAT_MAY_DIFFER * len(theirs):
        wrong = [leaf for leaf in wrong if leaf not in pixels or isinstance(leaf[1], str)]
    return "{} is {}, expected {}".format(*wrong[0]) if wrong else None


def fault(got: list | dict, expected: list | dict) -> str | None:
    for engine, answer in (("Paddle", expected), ("Scull", got)):
        if isinstance(answer, dict):
            return f"on {engine}: {answer['error'][-1500:]}"
    if any(not value for result in expected for value in result.values()):
        return "a result of Paddle's is empty, so agreeing would prove little"
    if not difference(*expected):
        return "Paddle's results do not depend on the input, so agreeing would prove little"
    return difference(got, expected)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=["*"], help="patterns of their names")
    parser.add_argument("--write", action="store_true", help="update docs/switching.md")
    args = parser.parse_args()
    names = [name for name in FAMILIES if any(fnmatch(name, p) for p in args.families)]
    if not names:
        parser.error(f"no family matches {args.families}")
    if not CORPUS.is_dir():
        print("SKIPPED: the families need the published programs, which SCULL_CORPUS names")
        return 0

    if unmade := [name for name in names if not is_made(name)]:
        make(unmade)
    rows, failed = ["| Family | As PaddleX's model | Program | Result |", "|---" * 4 + "|"], 0
    with tempfile.TemporaryDirectory() as scratch:
        in_paddlex("paddlex_worker.py", scratch, *(CACHE / name for name in names))
        for name in names:
            answers = (Path(folder, f"{name}.json").read_bytes() for folder in (scratch, CACHE))
            found = fault(*map(json.loads, answers))
            print(f"{name}: {found or 'ok'}")
            failed += bool(found)
            family, verdict = FAMILIES[name], "**differs**" if found else "Paddle's"
            columns = name.replace("_", " "), family.model, family.origin, verdict
            rows.append(f"| {' | '.join(columns)} |")
    if args.write:
        page = ROOT / "docs" / "switching.md"
        environments.update_page(page, "check_paddlex.py", "\n".join(rows))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
