#!/usr/bin/env bash
# Installs the committed tree as users would, in clean virtual environments outside the checkout:
# from its git URL, and as a repaired wheel. Needs patchelf 0.14.5 or later, for auditwheel.
#
#   tests/python/check_wheel.sh [PACKAGE...]     also installs these beside the wheel, for the tests
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/git"
"$scratch/git/bin/pip" install --quiet "git+file://$PWD"
"$scratch/git/bin/python" examples/build_and_run.py

"$scratch/git/bin/pip" wheel --quiet --no-deps --wheel-dir "$scratch/plain" "git+file://$PWD"
"$scratch/git/bin/pip" install --quiet auditwheel
"$scratch/git/bin/auditwheel" repair --wheel-dir build/wheelhouse "$scratch"/plain/*.whl

if [[ $(find build/wheelhouse -name '*.whl' -size +10M) ]]; then
  echo "the repaired wheel is over 10 MB" >&2
  exit 1
fi

python3 -m venv "$scratch/wheel"
"$scratch/wheel/bin/pip" install --quiet build/wheelhouse/*.whl pytest "$@"
package=$(echo "$scratch"/wheel/lib/*/site-packages/scull)
if ldd "$package"/{*.so,bin/scull} | grep '=>' | grep -v "$scratch" |
  grep -vE 'lib(c|m|z|stdc\+\+|gcc_s)\.so'; then
  echo "the repaired wheel needs these libraries of the system's" >&2
  exit 1
fi
"$scratch/wheel/bin/pytest" -rs -p no:cacheprovider tests/python
