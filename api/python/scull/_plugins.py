"""Compiling plug-ins, and keeping the results."""

import hashlib
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ._arrays import PathLike
from ._core import Error
from ._ops import load_plugin

_HEADERS = Path(__file__).parent / "include"
_FOR_THE_LINKER_TOO = "-fopenmp|-pthread|-fsanitize|-flto|-stdlib|--coverage"
_COMMON_FLAGS = [
    *("-O2", "-DNDEBUG", "-fPIC", "-fvisibility=hidden"),
    *(f"-I{_HEADERS}", f"-I{_HEADERS / 'scull' / 'extension'}"),
]


def build_plugin(
    sources: PathLike | Sequence[PathLike],
    *,
    flags: Sequence[str] = (),
    cuda_flags: Sequence[str] = (),
    link_flags: Sequence[str] = (),
    cache: PathLike | None = None,
) -> Path:
    """Compiles sources of custom ops into one plug-in, loads it, and returns its path.

    They may include `paddle/extension.h` or `scull/c/plugin.h`. `flags` are for every file and
    `cuda_flags` for `.cu` files, which are left out if there is no nvcc. The result is kept in the
    folder `cache`, and built again only when a flag, a source or one of its headers has changed.
    """
    if any(isinstance(words, str) for words in (flags, cuda_flags, link_flags)):
        raise TypeError("flags must be lists of strings")
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    files = list(dict.fromkeys(Path(source).absolute() for source in listed))
    recipe = _recipe(files, flags, cuda_flags, link_flags)
    # A flag may hold a relative path.
    place = os.getcwd() if flags or cuda_flags or link_flags else ""
    # Machines that share a home folder may have other CPUs and GPUs.
    is_native = any(word.endswith("=native") for words in recipe.compilations for word in words)
    key = repr((recipe, place, platform.node() if is_native else ""))
    folder = Path(cache or _default_cache()).absolute() / _digest(key.encode())
    library = _find_built(folder) or _build(recipe, folder)
    load_plugin(library)
    return library


@dataclass
class _Recipe:
    """The commands, but for the names of the files that they write."""

    compilations: list[list[str]]
    linker: list[str]
    link_flags: list[str]
    left_out: list[str]


def _recipe(
    files: list[Path], flags: Sequence[str], cuda_flags: Sequence[str], link_flags: Sequence[str]
) -> _Recipe:
    c, cxx = (
        shlex.split(os.environ.get(n) or usual) for n, usual in [("CC", "cc"), ("CXX", "c++")]
    )
    # Build scripts for Paddle often ask for a standard that is too old for the header.
    flags, cuda_flags = (
        [flag for flag in given if not re.fullmatch(r"--?std=(c|gnu)\+\+(98|03|11|14)", flag)]
        for given in (flags, cuda_flags)
    )
    compilers = {".c": c}
    nvcc = _find_nvcc() if any(file.suffix == ".cu" for file in files) else None
    if nvcc:
        # It takes the C++ files too, because it knows where CUDA's headers and libraries are.
        cxx = [nvcc, "-forward-unknown-to-host-compiler", "-DPADDLE_WITH_CUDA"]
        names_a_gpu = any(re.match("--?(arch|gencode|gpu-arch|generate-c)", f) for f in cuda_flags)
        compilers[".cu"] = [*cxx, "-std=c++17", "--expt-relaxed-constexpr"]
        compilers[".cu"] += [] if names_a_gpu else ["-arch=native"]
    compilers |= dict.fromkeys([".cc", ".cpp", ".cxx"], [*cxx, "-std=c++17"])

    is_all_c = all(file.suffix == ".c" for file in files)
    linker = [*(c if is_all_c else cxx), "-shared"]
    linker += [flag for flag in flags if re.match(_FOR_THE_LINKER_TOO, flag)]
    if not any(flag.startswith("-fsanitize") for flag in flags):  # whose runtime is the host's
        linker += ["-Xlinker", "--no-undefined"]
    recipe = _Recipe([], linker, [*link_flags, "-lm"], [])
    for file in files:
        if not file.is_file():
            raise Error(f"cannot build a plug-in: there is no file '{file}'")
        if file.suffix in compilers:
            own_flags = [*flags, *(cuda_flags if file.suffix == ".cu" else ())]
            command = [*compilers[file.suffix], *_COMMON_FLAGS, *own_flags, "-c", str(file)]
            recipe.compilations.append(command)
        elif file.suffix == ".cu":
            recipe.left_out.append(file.name)
        else:
            raise Error(
                f"cannot build a plug-in: '{file}' is not a .c, .cc, .cpp, .cxx or .cu file"
            )
    if not recipe.compilations:
        raise Error(f"cannot build a plug-in: there is nothing to compile{_lack_of_nvcc(recipe)}")
    return recipe


def _find_nvcc() -> str | None:
    if home := os.environ.get("CUDA_HOME"):
        return shutil.which("nvcc", path=Path(home, "bin"))
    return shutil.which("nvcc")


def _lack_of_nvcc(recipe: _Recipe) -> str:
    names = ", ".join(recipe.left_out)
    return names and f" (left out, as nvcc was not found: {names})"


def _default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "scull", "plugins")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _find_built(folder: Path) -> Path | None:
    """The library that was built here last, if every file that went into it is as it was."""
    try:
        record = json.loads((folder / "latest.json").read_bytes())
        library = folder / str(record["library"])
        is_current = all(_digest(Path(f).read_bytes()) == was for f, was in record["files"].items())
        return library if is_current and library.stem == _digest(library.read_bytes()) else None
    except (OSError, ValueError, KeyError):
        return None


def _build(recipe: _Recipe, folder: Path) -> Path:
    """Files appear in the folder only when they are whole, so processes may build side by side."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    started = time.time_ns()
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        objects = [scratch / f"{index}.o" for index in range(len(recipe.compilations))]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            files = set().union(*pool.map(_compile, recipe.compilations, objects))
        linked = scratch / "linked.so"
        command = [*recipe.linker, *map(str, objects), *recipe.link_flags, "-o", str(linked)]
        _run(command, _lack_of_nvcc(recipe))
        # A process opens a path only once, so other code needs another name.
        library = linked.replace(folder / f"{_digest(linked.read_bytes())}.so")

        digests = {str(file): _digest(file.read_bytes()) for file in files}
        if not any(started < file.stat().st_mtime_ns <= time.time_ns() for file in files):
            record = scratch / "latest.json"
            record.write_text(json.dumps({"library": library.name, "files": digests}))
            record.replace(folder / record.name)
    return library


def _compile(command: list[str], target: Path) -> set[Path]:
    """Returns the files that the compiler read, but for the system's."""
    rule = target.with_suffix(".d")
    _run([*command, "-o", str(target), "-MMD", "-MT", "object", "-MF", str(rule)])
    words = re.findall(r"(?:\\.|[^\s\\])+", os.fsdecode(rule.read_bytes()).partition(":")[2])
    return {Path(re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)).absolute() for word in words}


def _run(command: list[str], note: str = "") -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise Error(f"cannot build a plug-in: cannot run the compiler: {error}") from None
    if done.returncode != 0:
        said = f"{shlex.join(command)}\n{done.stdout}{done.stderr}"
        raise Error(f"cannot build a plug-in{note}:\n{said}")
