#!/usr/bin/env bash
# Builds the examples of a release against today's headers, and some against its own, and runs them
# all on today's library.
#
#   tests/releases/examples.sh build/release COMMIT
set -euo pipefail

build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$(dirname "$0")/../.."
git cat-file -e "$2" || { echo "skipped: this copy lacks the git history of $2"; exit 77; }
git archive "$2" api framework examples tests/package/consumer | tar -x -C "$scratch"
cd "$scratch/examples"

flags=(-I"$build/include" -I"$build/include/scull/lite")
# check SOURCE TEXT ARGUMENTS...: the program must print TEXT.
check() {
  "${CXX:-c++}" -std=c++20 "${flags[@]}" "$1" -L"$build/lib" -Wl,-rpath,"$build/lib" -lscull -o program
  ./program "${@:3}" >printed
  [[ $(<printed) == *"$2"* ]] || { echo "FAILED: $1 printed $(<printed)"; exit 1; }
}

check build_graph.cc "1 xor 0 = 1" "$scratch/xor"
check custom_op.cc "cube_run_impl: 2 16 54"
check run_program.cc "program: -40 32 212" celsius.pbtxt
check digits/classify.cc "10 of 10 digits read correctly" digits
check two_places.cc "on cpu: -2 0 3"

# Too old a standard gets one error, which says so.
"${CXX:-c++}" -std=c++17 -fsyntax-only "${flags[@]}" build_graph.cc 2>errors && exit 1
[[ $(grep -c 'error:' errors) == 1 ]] && grep -qF 'needs_C++20' errors || { cat errors; exit 1; }

# It says whether it agrees by its status.
lite_app() {
  check ../tests/package/consumer/lite_app.cc "" cxx digits/model digits/{images,probabilities}.npy "$scratch/m"
  ./program mobile "$scratch/m.nb" digits/{images,probabilities}.npy
}
lite_app

"${CXX:-c++}" -x c -std=c99 -fsyntax-only "${flags[@]}" ../tests/package/consumer/from_c.c
if [[ -d /usr/include/opencv4 ]]; then
  "${CXX:-c++}" -std=c++20 -fsyntax-only "${flags[@]}" -isystem /usr/include/opencv4 ocr/ocr.cc
fi

# Programs that were built then, and are not built again.
mkdir "$scratch/scull"
echo '#include "api/scull.h"' >"$scratch/scull/scull.h"
flags=(-I"$scratch" -I"$scratch/api/lite")
for name in ops kernels; do : >"$scratch/paddle_use_$name.h"; done
check custom_op.cc "cube_run_impl: 2 16 54"
lite_app
