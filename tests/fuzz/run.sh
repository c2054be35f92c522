#!/bin/bash
# Builds the libFuzzer programs under ASan and UBSan, and runs them, one on each core at a time.
#
#   tests/fuzz/run.sh [SECONDS] [TARGET...]     600 seconds and all of targets/ by default
#
# Corpora, logs and the inputs of any findings stay in build/asan/fuzz/TARGET/.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(basename -s .cc tests/fuzz/targets/*.cc)

cmake --preset asan >/dev/null
programs=("${targets[@]/#/fuzz_}")
cmake --build --preset asan --target "${programs[@]}" "${programs[@]/%/_test}"

fuzz() {
  local folder=build/asan/fuzz/$1 status=0 TIMEFORMAT='%0R s, %0U s user, %0S s system'
  mkdir -p "$folder/corpus"
  "build/asan/tests/fuzz_$1_test" "$folder/corpus"
  { time "build/asan/tests/fuzz_$1" "$folder/corpus" -max_total_time="$seconds" -timeout=60 \
    -len_control=0 -print_final_stats=1 -artifact_prefix="$folder/"; } &>"$folder/log" || status=1
  echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$folder/log") runs in" \
    "$(tail -n 1 "$folder/log")"
  [ $status = 0 ] || echo "$1: FINDING, see $folder/log"
  return $status
}

export -f fuzz
export seconds
printf '%s\n' "${targets[@]}" | xargs -P "$(nproc)" -I{} bash -c 'fuzz "$1"' - {}
