#!/bin/bash
# In a folder that pack.sh made: runs the GPU tests, the models, compute-sanitizer and the
# benchmark, and ends with one line for each. Logs go to $RESULTS, by default results/.
#
#   ./check.sh [DEVICE [STEP...]]     # steps: tests models python sanitizer benchmark
#
# The Python tests and the benchmark need a python3 that has pytest, torch, safetensors and protobuf.
set -uo pipefail

results=$(realpath -m "${RESULTS:-$(dirname "$0")/results}")
cd "$(dirname "$0")" && mkdir -p "$results" || exit 1
export SCULL_DEVICE=${1:-cuda} SCULL_CORPUS=$PWD/corpus
steps=("${@:2}")
[ ${#steps[@]} -gt 0 ] || steps=(tests models python sanitizer benchmark)
tests=(context kernels fused half runs)
summary=
failed=0

# Only our own programs get the packed libraries.
ours() { LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"; }

skip() { summary+="skipped  $1: $2"$'\n'; }

run() {
  local name=$1
  shift
  echo "== $name"
  if "$@" 2>&1 | tee "$results/$name.txt"; then
    summary+="passed   $name"$'\n'
  else
    summary+="FAILED   $name"$'\n'
    failed=1
  fi
}

check_example() { ours bin/example_two_places "$SCULL_DEVICE" | grep "on $SCULL_DEVICE.*: -2 0 3"; }

step_tests() {
  for test in "${tests[@]}"; do run "$test" ours "bin/devices_${test}_test"; done
  run example check_example
  local verify=(ours bin/scull verify examples/digits/model -i examples/digits/images.npy --device "$SCULL_DEVICE")
  run verify "${verify[@]}"
  run verify_half "${verify[@]}" --half
  run op_cases ours bin/ops_cases_test '[cases]'
}

step_models() {
  [ -n "$(ls corpus/models)" ] || { skip models "none were packed"; return; }
  run models ours bin/devices_corpus_test
}

has_python() {
  [ -d python/scull ] && python3 -c 'import google.protobuf, pytest, safetensors, torch' 2>/dev/null
}

step_python() {
  has_python || { skip python "no wheel was packed, or python3 lacks a package"; return; }
  run python ours python3 -m pytest -q -rs -p no:cacheprovider python/test_devices.py
}

step_sanitizer() {
  local sanitizer tool
  sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer) ||
    { skip sanitizer "compute-sanitizer is not installed"; return; }
  # The tests provoke API errors, such as running out of memory, and check every status themselves.
  local check=(ours "$sanitizer" --error-exitcode 1 --report-api-errors no)
  for test in "${tests[@]}"; do
    run "memcheck_$test" "${check[@]}" --track-stream-ordered-races all "bin/devices_${test}_test"
  done
  for tool in racecheck synccheck; do
    run "${tool}_kernels" "${check[@]}" --tool "$tool" bin/devices_kernels_test 'rows*,lines*'
    run "${tool}_fused" "${check[@]}" --tool "$tool" --kernel-name kns=scull bin/devices_fused_test 'rows*,attention*'
  done
  [ -z "$(ls corpus/models)" ] || run memcheck_models "${check[@]}" bin/devices_corpus_test
}

measure_loading() { ours bin/device_bench "$SCULL_DEVICE" 1024 | tee "$results/loading.json"; }

step_benchmark() {
  run loading measure_loading
  has_python || { skip peers "no wheel was packed, or python3 lacks a package"; return; }
  run loading_peers python3 python/device_loading.py "$results/loading.json"
  run model_speed ours python3 python/device_models.py programs
}

for step in "${steps[@]}"; do
  declare -F "step_$step" >/dev/null || { echo "check.sh: there is no step '$step'" >&2; exit 2; }
done
command -v nvidia-smi >/dev/null && nvidia-smi | tee "$results/card.txt"
# Without the device the tests would skip, and here that must not look like success.
run device ours bin/scull run examples/digits/model -i examples/digits/images.npy --device "$SCULL_DEVICE"
if [ $failed -eq 0 ]; then
  for step in "${steps[@]}"; do "step_$step"; done
fi
printf '\n%s' "$summary" | tee "$results/summary.txt"
exit $failed
