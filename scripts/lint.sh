#!/usr/bin/env bash
# Usage: lint.sh BUILD_FOLDER [FILE...]      Every linter, on the files given or on the whole tree.
set -uo pipefail

build=$1
files=("${@:2}")
((${#files[@]})) || mapfile -t files < <(git ls-files --cached --others --exclude-standard)

cpp=() python=() shell=()
for file in "${files[@]}"; do
  case $file in
    *.cpp | *.hpp) cpp+=("$file") ;;
    *.py) python+=("$file") ;;
    *.sh | *.bash | *.sbatch | dev | .ci/run) shell+=("$file") ;;
  esac
done

status=0
if ((${#shell[@]})); then
  shellcheck --external-sources "${shell[@]}" || status=1
fi
if ((${#python[@]})); then
  flake8 "${python[@]}" || status=1
  mypy --strict --no-error-summary --cache-dir .cache/mypy "${python[@]}" || status=1
fi
if ((${#cpp[@]})); then
  python3 scripts/check_layers.py || status=1
  clang-format-19 --dry-run --Werror "${cpp[@]}" || status=1
  python3 scripts/tidy.py "$build" "${cpp[@]}" || status=1
fi
if ((status == 0)); then echo "Lint is clean."; else echo "Lint failed."; fi
exit "$status"
