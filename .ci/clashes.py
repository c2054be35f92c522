#!/usr/bin/env python3
"""Fails if a name that is private to one C++ file could mislead its neighbours in a batch.

The files of a folder are compiled as one, so a name in one's unnamed namespace is visible in the
next. There it may overload another private name, or hide one from a header, without an error.
"""

import itertools
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ("api", "framework", "kernels", "ops")
NOT_BATCHED = ("api/python", "kernels/cpu/simd", "kernels/cuda")
UNNAMED = re.compile(r"^namespace \{\n(.*?)^\}  // namespace$", re.S | re.M)
TYPE = re.compile(r"(?:struct|class|enum class|using) (?:SCULL_API )?(\w+)(?: [=:{f]|;)")
OTHER = re.compile(
    r"(?!template|using|enum|namespace|static_assert|SCULL_\w+\()"
    r"[A-Za-z\[][^(=]*?[ *&](\w+)(?:\[\])?(?:\(| =|;|\{)"
)
NOT_CODE = re.compile(r'//.*|"(?:\\.|[^"\\\n])*"')


def defined_in(text: str) -> set[str]:
    """The names that unindented lines declare."""
    matches = (TYPE.match(line) or OTHER.match(line) for line in text.splitlines())
    return {match[1] for match in matches if match}


def main() -> int:
    files = [path for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.[ch]*"))]
    texts = {
        path.relative_to(ROOT): path.read_text(encoding="utf-8")
        for path in files
        if path.suffix in (".cc", ".h") and not str(path.relative_to(ROOT)).startswith(NOT_BATCHED)
    }
    shared = defined_in("\n".join(text for path, text in texts.items() if path.suffix == ".h"))
    sources = [path for path in texts if path.suffix == ".cc"]
    private = {path: defined_in("".join(UNNAMED.findall(texts[path]))) for path in sources}
    used = {
        path: set(re.findall(r"(?<![\w.>:])\w+", NOT_CODE.sub("", texts[path]))) for path in sources
    }
    faults = [
        f"{first} has a private {name}, which {second} would see too"
        for first, second in itertools.permutations(sources, 2)
        if first.parent == second.parent
        for name in sorted(private[first] & (private[second] | (shared & used[second])))
    ]
    print(*faults, sep="\n", end="\n" * bool(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
