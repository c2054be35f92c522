#!/usr/bin/env bash
# Builds scull-runtime and scull-cuda into build/wheelhouse-cuda, and installs them with NVIDIA's
# wheels in a clean virtual environment. It needs the CUDA toolkit to build, and no GPU. Arguments go
# to `pip wheel`.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
wheels=build/wheelhouse-cuda

python3 -m venv "$scratch"
rm -rf $wheels
"$scratch/bin/pip" wheel --quiet --no-deps --wheel-dir $wheels "$@" . api/python/scull-cuda
"$scratch/bin/pip" install --quiet $wheels/*.whl

"$scratch/bin/python" - <<'PYTHON'
import sys
from pathlib import Path

import scull

has_driver = Path("/proc/driver/nvidia").exists()
try:
    scull.Predictor("examples/digits/model", device="cuda")
    assert has_driver
except scull.Error as error:
    assert not has_driver and "no NVIDIA driver is installed" in str(error), error

mapped = {Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()}
nvidias = {path for path in mapped if path.name.startswith(("libcudart", "libcublas", "libcudnn"))}
assert {"libcudart", "libcublasLt", "libcudnn"} <= {path.name.split(".")[0] for path in nvidias}
assert all(path.is_relative_to(sys.prefix) for path in nvidias), nvidias
print(f"scull-cuda loads {len(nvidias)} libraries, all from NVIDIA's wheels")
PYTHON
