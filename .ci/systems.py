#!/usr/bin/env python3
"""Keeps the source fit for the systems that .ci/run does not build for.

It checks the syntax of framework/os/ with each cross-compiler, and fails if another part of the
library speaks to one system or one compiler.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ("api", "examples", "framework", "kernels", "ops")
COMPILERS = {"linux": "aarch64-linux-gnu-g++", "windows": "x86_64-w64-mingw32-g++-posix"}
# This machine's headers of Abseil and Catch2 serve any system, and come after the compiler's own.
FLAGS = ["-std=c++20", f"-I{ROOT}", "-idirafter", "/usr/include", "-D_WIN32_WINNT=0x0A00"]
WARNINGS = ["-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"]

MAY_BE_PARTICULAR = (
    "framework/os/",
    "framework/core/portability.h",
    # Users copy these into their own projects, without the rest.
    "api/c/plugin.h",
    "api/extension/paddle/extension/portability.h",
    "api/inference/c/pd_common.h",
    "api/inference/paddle_infer_declare.h",
)
# MSVC has those three builtins too.
PARTICULAR = re.compile(
    r"\b(__attribute__|__declspec|gnu::|__int128|ssize_t\b|_WIN32|__linux__|__APPLE__|__GLIBC__)"
    r"|\b__builtin_(?!bit_cast|memcmp|FUNCTION)\w+"
    r"|#include <(sys/\w+|cxxabi|dlfcn|fcntl|malloc|pthread|sched|unistd|windows)\.h>"
)


def strays() -> list[str]:
    paths = (path for layer in LAYERS for path in sorted((ROOT / layer).rglob("*")))
    names = (path.relative_to(ROOT) for path in paths if path.suffix in (".c", ".cc", ".cu", ".h"))
    return [
        f"{name}: {match[0]} belongs in framework/os/ or framework/core/portability.h\n"
        for name in names
        if not str(name).startswith(MAY_BE_PARTICULAR)
        for match in PARTICULAR.finditer((ROOT / name).read_text(encoding="utf-8"))
    ]


def syntax_errors(compiler: str, source: Path) -> str:
    command = [compiler, "-fsyntax-only", *FLAGS, *WARNINGS, str(source)]
    done = subprocess.run(command, capture_output=True, text=True)
    return f"{compiler} fails on {source}\n{done.stderr}" if done.returncode else ""


def main() -> int:
    jobs = [
        (compiler, source)
        for system, compiler in COMPILERS.items()
        for source in sorted((ROOT / "framework/os").rglob("*.cc"))
        if source.parent.name == system or source.parent.name not in COMPILERS
    ]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faults = "".join([*strays(), *pool.map(lambda job: syntax_errors(*job), jobs)])
    print(faults, end="")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
