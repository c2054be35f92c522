#!/usr/bin/env python3
"""Runs clang-tidy on every C++ file of the builds that it is given, and on those for Windows.

The library is checked in the batches that it is compiled in, and none of it may be left out. A file
is skipped only if it passed before with the same content, headers, flags and checks.
"""

import functools
import hashlib
import itertools
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from systems import FLAGS

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "scull-tidy"
LIBRARY = ("api/", "framework/", "kernels/", "ops/")
CUDA = "kernels/cuda/"
OF_OTHER_BUILDS = ("windows/*.cc", "without_libvips.cc")


@dataclass
class Unit:
    """What one run of the compiler is given: a source file, or a batch that includes several."""

    file: Path
    flags: list[str]
    reads: set[Path]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def resolved(path: Path) -> Path:
    return path.resolve()


def files_read(build: Path) -> dict[Path, set[Path]]:
    """For each object file, what the compiler read to make it."""
    records = (
        text.splitlines() for text in output_of("ninja", "-C", build, "-t", "deps").split("\n\n")
    )
    return {
        build / lines[0].split(":")[0]: {resolved(build / line.strip()) for line in lines[1:]}
        for lines in records
        if lines
    }


def meaningful_flags(words: list[str]) -> list[str]:
    return [
        word
        for before, word in itertools.pairwise(["", *words])
        if word.startswith(("-D", "-I", "-isystem", "-std")) or before == "-isystem"
    ]


def units_of(build: Path) -> Iterator[Unit]:
    reads = files_read(build)
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        compiler, *words = shlex.split(entry["command"])
        target = build / words[words.index("-o") + 1]
        if "nvcc" in compiler or target not in reads:
            continue
        # GCC does not list what came to it through a precompiled header.
        headers = (reads.get(Path(f"{word}.gch"), set()) for word in words if word.endswith(".hxx"))
        yield Unit(Path(entry["file"]), meaningful_flags(words), reads[target].union(*headers))


def unit_of_another_build(source: Path) -> Unit:
    flags = [*FLAGS, *["--target=x86_64-w64-mingw32"] * (source.parent.name == "windows")]
    _, *reads = output_of("clang++-19", "-M", *flags, source).replace("\\\n", "").split()
    return Unit(source, flags, {resolved(Path(name)) for name in reads})


@functools.cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def check(unit: Unit, setup: str) -> bool:
    key = hashlib.sha256(f"{setup} {unit.flags}".replace(str(ROOT), "").encode())
    for digest in sorted(map(digest_of, unit.reads)):
        key.update(digest)
    stamp = PASSED / key.hexdigest()
    if stamp.exists():
        return True
    command = [
        TIDY,
        "--quiet",
        f"--config-file={ROOT / '.clang-tidy'}",
        str(unit.file),
        "--",
        *unit.flags,
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    setup = output_of(TIDY, "--version") + (ROOT / ".clang-tidy").read_text(encoding="utf-8")
    tracked = output_of("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard", "*.cc")
    unreached = {ROOT / name: name for name in tracked.splitlines()}
    units = []
    # A source that is compiled for several places, or in several builds, is checked for the first.
    for unit in (unit for build in sys.argv[1:] for unit in units_of(Path(build).resolve())):
        if sources := unit.reads & unreached.keys():
            units.append(unit)
            unreached = {path: name for path, name in unreached.items() if path not in sources}

    for source in [path for path in unreached if any(map(path.match, OF_OTHER_BUILDS))]:
        units.append(unit_of_another_build(source))
        del unreached[source]

    missed = [name for name in unreached.values() if name.startswith(LIBRARY)]
    if not any(unit.file.is_relative_to(ROOT / CUDA) for unit in units):
        print(f"clang-tidy: skipped {CUDA}, as these builds have no CUDA")
        missed = [name for name in missed if not name.startswith(CUDA)]
    for name in missed:
        print(f"clang-tidy: none of these builds has compiled {name}")

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(functools.partial(check, setup=setup), units))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files and batches have findings")
    return 0 if all(results) and not missed else 1


if __name__ == "__main__":
    sys.exit(main())
