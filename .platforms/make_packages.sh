#!/usr/bin/env bash
# Makes the release files in build/packages: an archive for Linux, a zip for Windows, and a wheel
# for each PYTHON. `make packages` prepares the two builds, and then runs this.
#
#   .platforms/make_packages.sh PYTHON...
set -euo pipefail
cd "$(dirname "$0")/.."

out=$PWD/build/packages
version=$(sed -n 's/.*SCULL_VERSION "\(.*\)"/\1/p' api/version.h)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rm -rf "$out"
mkdir -p "$out"

# pack PRESET SYSTEM EXTENSION TAR_ARGUMENT...
pack() {
  local name=scull-$version-$2
  cmake --build --preset "$1" --target scull_cli
  cmake --install "build/$1" --strip --prefix "$scratch/$name" >/dev/null
  # To link these one needs the dependencies, which the package is there to spare.
  rm -f "$scratch/$name"/lib/{libscull.a,libscull_inference.a,cmake/scull/scull_static-*}
  mkdir "$scratch/$name/digits"
  cp -r examples/digits/{model,images.npy,probabilities.npy} "$scratch/$name/digits"
  cp .platforms/package_readme.txt "$scratch/$name/README.txt"
  cmake -E chdir "$scratch" cmake -E tar "$4" "$out/$name.$3" "${@:5}" "$name"
}
pack package linux-x86_64 tar.xz cJf
pack windows windows-x86_64 zip cf --format=zip

grep -v '\[' .ci/requirements.txt >"$scratch/constraints"  # which may not name extras
for python in "$@"; do
  "$python" -m venv --clear "$scratch/tools"
  "$scratch/tools/bin/pip" install --quiet --constraint "$scratch/constraints" \
    auditwheel nanobind patchelf scikit-build-core
  rm -rf "$scratch/plain" build/package-wheel
  "$scratch/tools/bin/pip" wheel --quiet --no-deps --no-build-isolation --wheel-dir "$scratch/plain" . \
    --config-settings={build-dir=build/package-wheel,cmake.define.CMAKE_CXX_COMPILER=c++} \
    --config-settings=cmake.define.CMAKE_TOOLCHAIN_FILE="$PWD/.platforms/linux/toolchain.cmake" \
    --config-settings=cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache
  # This finds the oldest manylinux that the wheel suits.
  PATH=$scratch/tools/bin:$PATH auditwheel repair --wheel-dir "$out" "$scratch"/plain/*.whl 2>"$scratch/log" ||
    { cat "$scratch/log"; exit 1; }
done
du -h "$out"/*
