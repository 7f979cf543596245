#!/usr/bin/env bash
# Usage: fuzz.sh BUILD_FOLDER SECONDS
# Runs each target in fuzz/, one a core. Its corpus, log and findings stay in BUILD_FOLDER/runs/<name>/.
set -euo pipefail

fuzz_one() {
  local build=$1 seconds=$2 name=$3 status=0
  local run=$build/runs/$name seeds=(fixtures)
  if [[ -d fuzz/seeds/$name ]]; then seeds+=("fuzz/seeds/$name"); fi
  mkdir -p "$run/corpus"
  UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 "$build/fuzz/${name}_fuzzer" \
    -max_total_time="$seconds" -max_len=8192 -timeout=20 -artifact_prefix="$run/" \
    "$run/corpus" "${seeds[@]}" >"$run/log" 2>&1 || status=1
  if ((status == 0)); then
    echo "$name: $(tail -n 1 "$run/log")"
  else
    tail -n 60 "$run/log"
    echo "$name: FAILED, see $run/"
  fi
  return "$status"
}

export -f fuzz_one
basename -s _fuzzer.cpp fuzz/*_fuzzer.cpp |
  xargs -n 1 -P "$(nproc)" bash -c 'fuzz_one "$@"' fuzz_one "$1" "$2"
