#!/usr/bin/env python3
"""Run the contract of the C++ inference API, which the tests run against Scull, against Paddle."""

import argparse
import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from environments import HERE, ROOT, run

CONTRACT = ROOT / "tests" / "api" / "inference_contract.cc"
MODELS = ROOT / "tests" / "fixtures" / "cxx_inference"


def run_contract() -> int:
    """The wheel's library is a Python module, so the contract is loaded into Python beside it."""
    import paddle

    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "contract.so")
        flags = ["-shared", "-fPIC", f"-I{HERE / 'inference'}"]
        flags.append(f"-DPADDLE_MAJOR={paddle.version.major}")
        subprocess.run(["c++", *flags, CONTRACT, "-o", library], check=True)
        ctypes.CDLL(paddle.base.libpaddle.__file__, ctypes.RTLD_GLOBAL)
        os.chdir(ROOT)
        print(f"Paddle {paddle.__version__}:", flush=True)
        return int(ctypes.CDLL(str(library)).main())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fixtures", action="store_true", help="first write its models again")
    parser.add_argument("--in-paddle", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.in_paddle:
        return run_contract()
    writer = HERE / "inference" / "write_models.py"
    statuses = [run(paddle, writer, MODELS) for paddle in (2, 3) if options.fixtures]
    statuses += [run(paddle, Path(__file__), "--in-paddle") for paddle in (2, 3)]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
