#!/usr/bin/env bash
# Usage: build_commit.sh COMMIT      From the repository's root.
# Builds the program of a commit once, in .cache/commits/, and prints its path.
set -euo pipefail

commit=$(git rev-parse --verify --quiet "$1^{commit}") || {
  echo "This clone lacks the commit $1. If it is shallow, run git fetch --unshallow." >&2
  exit 1
}
source=$PWD/.cache/commits/$commit

if [[ ! -x $source/build/ada-pa ]]; then
  mkdir -p "$source"
  git archive "$commit" | tar -x -C "$source"
  # shellcheck source=scripts/packages.sh
  source "$source/scripts/packages.sh"
  need "${build_packages[@]}"
  rm -rf "${source:?}/build"
  meson setup "$source/build" "$source" -Dtests=false -Db_lto=true
  ninja -C "$source/build" -j "$(nproc)" ada-pa
fi >&2
echo "$source/build/ada-pa"
