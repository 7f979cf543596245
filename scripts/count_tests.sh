#!/usr/bin/env bash
# Usage: count_tests.sh BUILD_FOLDER      Adds up doctest's counts in the log of the last `meson test`.
set -euo pipefail

# [doctest] test cases: 12 | 11 passed | 1 failed | 80 skipped
# Each Meson test runs one file and calls all other cases skipped.
awk '$1 == "[doctest]" && $3 == "cases:" { passed += $6; failed += $9; all = $4 + $12 }
     END { printf "%d passed, %d failed, %d skipped\n", passed, failed, all - passed - failed }' \
  "$1/meson-logs/testlog.txt"
