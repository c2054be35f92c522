#!/usr/bin/env bash
# Installs the committed tree from its git URL, in a clean virtual environment, and tests it there.
#
#   tests/python/check_wheel.sh [PACKAGE...]     also installs these, for the tests
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch"
"$scratch/bin/pip" install --quiet "git+file://$PWD" pytest "$@"
"$scratch/bin/python" examples/build_and_run.py
"$scratch/bin/pytest" -rs -p no:cacheprovider tests/python
