#!/usr/bin/env bash
# Usage: build_commit.sh COMMIT optimised|quick      From the repository's root.
# Builds the program of a commit once, in .cache/commits/, and prints its path.
set -euo pipefail

commit=$(git rev-parse --verify --quiet "$1^{commit}") || {
  echo "This clone lacks the commit $1. If it is shallow, run git fetch --unshallow." >&2
  exit 1
}
source=$PWD/.cache/commits/$commit
case $2 in
  optimised) options=(-Db_lto=true) ;;
  quick) options=(-Doptimization=0 -Ddebug=false -Db_ndebug=true -Db_staticpic=false -Dcpp_args=-w) ;;
esac

if [[ ! -x $source/$2/ada-pa ]]; then
  mkdir -p "$source"
  git archive "$commit" | tar -x -C "$source"
  # shellcheck source=scripts/packages.sh
  source "$source/scripts/packages.sh"
  need "${build_packages[@]}"
  rm -rf "${source:?}/$2"
  meson setup "$source/$2" "$source" -Dtests=false "${options[@]}"
  ninja -C "$source/$2" -j "$(nproc)" ada-pa
fi >&2
echo "$source/$2/ada-pa"
