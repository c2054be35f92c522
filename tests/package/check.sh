#!/usr/bin/env bash
# Installs a build, moves it, and uses it from a separate project outside the checkout.
#
#   tests/package/check.sh build/release
set -euo pipefail

build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() { echo "FAILED: $*" >&2; exit 1; }
# Runs a command that must end with status 1 and say TEXT.
refuses() {
  local text=$1 status=0; shift
  "$@" >said 2>&1 || status=$?
  [[ $status == 1 ]] && grep -qF -- "$text" said || fail "$* gave status $status: $(<said)"
}

cmake --install "$build" --strip --prefix first >/dev/null
mv first prefix
library=$(realpath "$(find prefix -name libscull.so)")
size=$(stat -c %s "$library")
echo "the stripped library has $size bytes"
((size < 6000000)) || fail "the library is over 6 MB"
nm -DC --defined-only "$library" | cut -c20- >exports
grep -q '^scull::Predictor::Run' exports || fail "the library does not export its API"
if grep -vE '^((typeinfo|typeinfo name|vtable) for )?(.* )?(scull::|scull_[a-z]|paddle::lite_api::)' exports; then
  fail "the library exports more than its API"
fi
libdir=$(dirname "$library")
nm -D --defined-only "$libdir/libpaddle_inference_c.so" | cut -c20- | sort >exports
grep -oh 'PD_[A-Za-z0-9]*(' prefix/include/scull/inference/pd_*.h | tr -d '(' | sort | diff - exports ||
  fail "libpaddle_inference_c does not export just what its headers declare"
if grep -rE '#include <(google|spdlog|hwy|absl|simdjson|flatbuffers)' prefix/include; then
  fail "a public header shows a dependency"
fi

# The command is all that `make demo` builds of the package, and installing must work after it.
ninja -C "$build" -t commands scull_cli >commands
for file in $(find "$libdir" -maxdepth 1 -type f -name 'lib*' ! -name 'libscull_device_*' -printf '%f\n'); do
  grep -qF "lib/$file" commands || fail "$file is installed, but is not built with the command"
done

cp -r "$source/tests/package/consumer" project
cmake -S project -B app -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >log || fail "$(<log)"
cmake --build app >log || fail "$(<log)"

digits=$source/examples/digits
for linkage in shared static; do
  app/lite_$linkage cxx "$digits/model" "$digits/images.npy" "$digits/probabilities.npy" "saved_$linkage"
  app/lite_$linkage mobile "saved_$linkage.nb" "$digits/images.npy" "$digits/probabilities.npy"
  app/inference_$linkage "$digits/model" "$digits/images.npy" "$digits/probabilities.npy"
  if [[ -d ${SCULL_CORPUS:-} ]]; then
    for pair in "mobile nb_facedetection /model.nb" "cxx ch_PP-OCRv3_det /"; do
      read -r config name file <<<"$pair"
      model=$SCULL_CORPUS/models/$name
      app/lite_$linkage "$config" "$model$file" "$model/case0/input_0.npy" "$model/case0/output_0.npy"
    done
  else
    echo "skipped: published models, as SCULL_CORPUS is not set"
  fi
done
app/from_c "$source/examples/celsius.pbtxt"
app/inference_from_c "$source/examples/celsius.pbtxt"
app/busy_host "$digits/model"

# With no other package in sight, as on a machine without the dependencies' development files.
export PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$libdir/pkgconfig
cc project/from_c.c -o by_pkg_config $(pkg-config --cflags --libs scull-lite) -Wl,-rpath,"$libdir"
./by_pkg_config "$source/examples/celsius.pbtxt"
cc project/from_c.c -o by_pkg_config $(pkg-config --static --cflags --libs scull | sed 's/-lscull/-l:libscull.a/')
./by_pkg_config "$source/examples/celsius.pbtxt"
${CXX:-c++} -std=c++11 project/inference_app.cc -o by_pkg_config $(pkg-config --cflags --libs scull-inference) -Wl,-rpath,"$libdir"
./by_pkg_config "$digits/model" "$digits/images.npy" "$digits/probabilities.npy"

# By the paths of the files in Paddle Inference's download.
paddle=$libdir/scull/paddle_inference
${CXX:-c++} project/inference_app.cc -o by_paths -I"$paddle/paddle/include" -Wl,-rpath,"$paddle/paddle/lib" \
  "$paddle"/paddle/lib/lib{paddle_inference,phi,phi_core,common}.so "$paddle/third_party/install/openblas/lib/libopenblas.a"
./by_paths "$digits/model" "$digits/images.npy" "$digits/probabilities.npy"
cc project/inference_from_c.c -o by_paths -I"$paddle/paddle/include" -Wl,-rpath,"$paddle/paddle/lib" \
  -L"$paddle/paddle/lib" -lpaddle_inference_c
./by_paths "$source/examples/celsius.pbtxt"

# In place of Paddle's C library, beside a program that knows only that name.
mkdir swapped
cc project/inference_from_c.c -o swapped/app $(pkg-config --cflags --libs scull-inference-c) -Wl,-rpath,'$ORIGIN'
for folder in "$build/lib" "$libdir"; do
  cp -L "$folder"/libpaddle_inference_c.so "$folder"/libscull.so.* swapped
  swapped/app "$source/examples/celsius.pbtxt"
  ldd swapped/app >said
  grep -qF swapped/libscull.so said || fail "the copy from $folder does not use the libscull beside it"
done
refuses "absent" swapped/app absent

scull=prefix/bin/scull
kron=$source/tests/fixtures/kron
run_kron=("$scull" run "$kron" -i "$kron/input.npy" -o out)
mkdir unknown
cp "$kron/inference.pdiparams" unknown
LC_ALL=C sed s/kron/kroz/g "$kron/inference.pdmodel" >unknown/inference.pdmodel
refuses "lacks and a plug-in could supply: kroz" "$scull" run unknown -i "$kron/input.npy"

# The plug-in was written when Scull had no kron, so its op takes the place of the built-in one.
"$scull" bench "$kron" -i "$kron/input.npy" --plugin app/libkron.so --runs 1 --profile >said
grep -q KronOfMatrices said || fail "the plug-in's kernel did not run"
"${run_kron[@]}" --plugin app/libkron.so
app/same_values out/output_0.npy "$kron/output.npy"

sed 's/built for Scull [0-9]/built for Scull X/' app/libkron.so >other_version.so
refuses "it was built for Scull X" "${run_kron[@]}" --plugin other_version.so
refuses "old strings" "${run_kron[@]}" --plugin app/libother_abi.so
refuses "not a Scull plug-in" "${run_kron[@]}" --plugin "$kron/input.npy"
refuses "registered twice" "${run_kron[@]}" --plugin app/libclash.so
app/plugin_host "$digits" app/libclash.so app/libdead_relu.so

# Ops that were written for Paddle, in models whose relu and scale have been renamed.
cp -r "$digits/model" custom
LC_ALL=C sed -i s/relu/ramp/g custom/inference.pdmodel
sed s/scale/gauge/g "$source/examples/celsius.pbtxt" >custom.pbtxt
run_custom=("$scull" run custom -i "$digits/images.npy" -o out)
custom=(custom "$digits/images.npy" "$digits/probabilities.npy")
refuses "pkg-config --cflags scull-extension" "${run_custom[@]}"
app/with_ops_shared "${custom[@]}"
app/with_ops_static "${custom[@]}"
app/with_ops_from_c custom.pbtxt

# No C++ type crosses the table, so the compiler and its strings need not be Scull's.
other_compiler=$(command -v clang++-19 || command -v clang++ || echo "${CXX:-c++}")
$other_compiler -std=c++17 -D_GLIBCXX_USE_CXX11_ABI=0 -shared -fPIC project/paddle_ops.cc -o old_strings.so \
  $(pkg-config --cflags scull-extension)
c++ -std=c++17 -shared -fPIC $(pkg-config --cflags scull-extension) project/paddle_ops.cc -o ops.so
for plugin in app/libpaddle_plugin.so old_strings.so ops.so; do
  rm -r out
  "${run_custom[@]}" --plugin $plugin >/dev/null
  app/same_values out/output_0.npy "$digits/probabilities.npy"
done

# Paddle's demos link their ops as a library. A program need not be position-independent.
app_object=$(find app -name inference_app.cc.o)
by_paths=(-I"$paddle/paddle/include" -Wl,-rpath,"$paddle/paddle/lib" "$paddle/paddle/lib/libpaddle_inference.so")
${CXX:-c++} "$app_object" -o by_paths "${by_paths[@]}" -Wl,--no-as-needed "$PWD/app/libpaddle_plugin.so"
./by_paths "${custom[@]}"
${CXX:-c++} -std=c++17 -fno-pie -no-pie "$app_object" project/paddle_ops.cc -o by_paths "${by_paths[@]}"
./by_paths "${custom[@]}"
echo '#include "paddle/include/experimental/ext_all.h"
#include "paddle/include/paddle_inference_api.h"' | ${CXX:-c++} -std=c++17 -fsyntax-only -I"$paddle" -x c++ -
echo "the package works"
