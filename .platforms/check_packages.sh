#!/usr/bin/env bash
# Unpacks each file of build/packages somewhere clean, runs the demo model with it, and builds
# programs against it. Each PYTHON installs the wheel that suits it.
#
#   .platforms/check_packages.sh PYTHON...
set -euo pipefail
cd "$(dirname "$0")/.."
. .platforms/debian.sh

source=$PWD
packages=$source/build/packages
scratch=$(mktemp -d)
clean=$scratch/system
trap 'rm -rf "$scratch"' EXIT

fail() { echo "FAILED: $*" >&2; exit 1; }

# inside FOLDER COMMAND...: the loader needs /proc to find a program's own libraries.
inside() {
  mkdir -p "$clean/proc"
  env -i "$(command -v unshare)" --map-root-user --pid --fork --mount-proc --root "$clean" --wd "$@"
}

# unpack FILE PLACE: its one folder becomes that place.
unpack() {
  mkdir "$scratch/unpacked"
  cmake -E chdir "$scratch/unpacked" cmake -E tar xf "$1"
  mv "$scratch"/unpacked/* "$2"
  rmdir "$scratch/unpacked"
  cp tests/fixtures/files/colour.jpg "$2"
}

# reads_digits COMMAND...: as the package's README says, and from a picture.
reads_digits() {
  local classes
  classes=$("$@" run digits/model -i digits/images.npy --top 1 | awk 'NR > 1 { printf "%s", $2 }')
  [ "$classes" = 0123456789 ] || fail "$* read the digits as '$classes'"
  "$@" run digits/model -i colour.jpg
}

# serves_programs PACKAGE SUFFIX LAUNCHER CMAKE_OPTION...
serves_programs() {
  local app=$scratch/app$2 digits=(digits/{model,images.npy,probabilities.npy})
  cmake -G Ninja -S "$source/tests/package/consumer" -B "$app" -DSHARED_ONLY=ON \
    -Dscull_DIR="$1/lib/cmake/scull" -DCMAKE_{RUNTIME,LIBRARY}_OUTPUT_DIRECTORY="$1/bin" "${@:4}" >/dev/null
  cmake --build "$app" >"$scratch/log" || fail "$(<"$scratch/log")"
  cd "$1"
  cp "$source/examples/celsius.pbtxt" .
  cp -r digits/model custom
  LC_ALL=C sed -i s/relu/ramp/g custom/inference.pdmodel
  "$3" "bin/from_c$2" celsius.pbtxt
  "$3" "bin/inference_from_c$2" celsius.pbtxt
  "$3" "bin/inference_shared$2" "${digits[@]}"
  "$3" "bin/lite_shared$2" cxx "${digits[@]}" saved
  "$3" "bin/with_ops_shared$2" custom "${digits[@]:1}"
  "$3" "bin/plugin_host$2" digits bin/libclash.* bin/libdead_relu.*
  "$3" "bin/scull$2" run custom -i digits/images.npy --plugin bin/libpaddle_plugin.* -o out
  "$3" "bin/same_values$2" out/output_0.npy digits/probabilities.npy
  cd "$source"
}

[ -z "$(find "$packages" -size +10M)" ] || fail "a package is over 10 MiB"

echo "== Linux, on a system that has only the libraries of C and C++"
unpack_root "$clean" amd64 libstdc++6
unpack "$packages"/*linux-x86_64.tar.xz "$clean/模型 scull"
reads_digits inside "/模型 scull" bin/scull
serves_programs "$clean/模型 scull" "" env

echo "== Windows, in a new Wine"
export WINEPREFIX=$scratch/wine
wine=$source/.platforms/windows/wine.sh
"$wine" --start
home="$WINEPREFIX/drive_c/users/张 三"
unpack "$packages"/*windows-x86_64.zip "$home"
(cd "$home" && reads_digits "$wine" bin/scull.exe)
serves_programs "$home" .exe "$wine" --toolchain "$source/.platforms/windows/toolchain.cmake"
"$wine" --stop

for python in "$@"; do
  echo "== The wheel for $("$python" --version), on a system that has only Python"
  unpack_root "$clean" amd64 libstdc++6 python3 dash
  read -r prefix python < <("$python" -c 'import sys; print(sys.base_prefix, sys._base_executable)')
  [ "$prefix" = /usr ] || tar -C / -c "${prefix#/}" | tar -C "$clean" -x
  "$python" -m venv --clear "$scratch/tools"
  "$scratch/tools/bin/pip" download --quiet --no-deps --no-index --find-links "$packages" \
    --dest "$clean/wheel" scull-runtime
  "$scratch/tools/bin/pip" install --quiet --target "$clean/site" "$clean"/wheel/*.whl
  cp -r examples/digits "$clean/site"
  inside /site "$python" -c '
import numpy, scull
images = numpy.load("digits/images.npy")
classes = scull.Predictor("digits/model").run({"image": images})[0].argmax(1)
assert list(classes) == list(range(10)), classes'
  inside /site "$python" -m scull inspect digits/model | grep "^missing ops *none"
done
echo "The packages work."
