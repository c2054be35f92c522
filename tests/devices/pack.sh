#!/bin/bash
# Packs all that tests the CUDA back end into FOLDER and FOLDER.tar.xz, for a machine that has only
# the NVIDIA driver, CUDA and cuDNN. Run check.sh in the folder there.
#
#   tests/devices/pack.sh FOLDER [MODEL...]
#
# Models are named as in $SCULL_CORPUS/models. $SCULL_BUILD is the configured build folder.
# $SCULL_WHEEL, a wheel of scull-runtime for that machine's Python, adds the Python tests and the
# benchmark of models.
set -euo pipefail

readonly limit_mib=50
root=$(cd "$(dirname "$0")/../.." && pwd)
readonly build=${SCULL_BUILD:-$root/build/release}
readonly corpus=${SCULL_CORPUS:-}
readonly tests=(ops_cases_test devices_{context,kernels,fused,half,runs,corpus}_test)
# These belong to the machine: its C and C++ libraries, and NVIDIA's.
readonly left_out='^(ld-linux.*|lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|cuda|cudart|cublas.*|cudnn.*))\.so'

fail() {
  echo "pack.sh: $*" >&2
  exit 1
}

[ $# -gt 0 ] || fail "usage: pack.sh FOLDER [MODEL...]"
readonly pack=$1
shift
[ ! -e "$pack" ] || fail "$pack is there already"
grep -qs '^SCULL_CUDA:BOOL=ON' "$build/CMakeCache.txt" || fail "$build is not configured with CUDA"
if [ $# -eq 0 ] && [ -n "$corpus" ]; then
  set -- ch_PP-OCRv3_det ch_ppocr_mobile_v2.0_cls en_number_mobile_v2.0_rec blazeface_fluid rumor_lstm
fi
for model in "$@"; do
  [ -d "$corpus/models/$model" ] || fail "SCULL_CORPUS does not hold the model $model"
done

cmake --build "$build" --target scull_device_cuda scull_cli example_two_places device_bench "${tests[@]}"

mkdir -p "$pack"/{bin,lib,examples,tests/fixtures,corpus/models,programs,python}
cp "$build"/bin/{scull,example_two_places} "$build/tests/device_bench" "$pack/bin"
for test in "${tests[@]}"; do cp "$build/tests/$test" "$pack/bin"; done
cp "$build/lib/libscull_device_cuda.so" "$pack/lib"
ldd "$pack"/bin/* | awk '$2 == "=>" { sub(/ \(0x.*/, ""); sub(/ => /, " "); print }' | sort -u |
  while read -r name path; do
    [[ $name =~ $left_out ]] || cp -L "$path" "$pack/lib/$name"
  done
strip "$pack"/bin/* "$pack"/lib/libscull*

cp "$root/tests/devices/check.sh" "$pack"
cp "$root"/tests/{bench/{device_*,torch_program}.py,python/test_devices.py} "$pack/python"
protoc -I "$root/proto" --python_out "$pack/python" scull_program.proto
if [ -n "${SCULL_WHEEL:-}" ]; then
  python3 -m zipfile -e "$SCULL_WHEEL" "$pack/python"
  ln -s ../../../lib/libscull_device_cuda.so "$pack/python/scull/lib"
fi
install -D -t "$pack/tests/extension" "$root/tests/extension/cuda_ops.cu"
cp -r "$root/examples/digits" "$pack/examples"
cp -r "$root/tests/fixtures/ops" "$pack/tests/fixtures"
for model in "$@"; do cp -rL "$corpus/models/$model" "$pack/corpus/models"; done
for program in {"$corpus/programs","$root/build/models"}/{ch_PP-OCRv4_{det,rec},ResNet50,transformer_encoder}; do
  [ ! -d "$program" ] || install -D -t "$pack/programs/${program##*/}" "$program/inference.pdmodel"
done
chmod -R u+w "$pack"

tar -C "$(dirname "$pack")" -c "$(basename "$pack")" | xz -1 -T0 >"$pack.tar.xz"
size_mib=$(du -m "$pack.tar.xz" | cut -f1)
[ "$size_mib" -lt "$limit_mib" ] || fail "$pack.tar.xz takes $size_mib MiB, over $limit_mib: pack fewer models"
echo "$pack.tar.xz takes $size_mib MiB. Unpack it on a machine with a GPU, and run check.sh in it."
