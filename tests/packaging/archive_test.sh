#!/usr/bin/env bash
# Usage: archive_test.sh ADA_PA ARCHIVE...      From the repository's root.
# Each portable archive must write the same reports as ADA_PA: in an otherwise empty root if it is for this
# machine, and else under qemu.
set -uo pipefail

usual=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0 failed=0 skipped=0
home='opt/my tools: 1'

# check DESCRIPTION COMMAND...
check() {
  if "${@:2}"; then
    echo "ok      $architecture: $1"
    ((++passed))
  else
    echo "FAILED  $architecture: $1"
    ((++failed))
  fi
}

# Through a link, and with the variables that a training job leaves behind.
portable() {
  if [[ $architecture == "$(uname -m)" ]]; then
    LD_LIBRARY_PATH=/inputs LD_PRELOAD=libz.so.1 unshare --map-root-user --root="$root" /ada-pa "$@"
  else
    env --chdir="$root" "qemu-$architecture" ./ada-pa "$@"
  fi
}

# qemu does not follow the launcher into the loader, so a script in the loader's place starts qemu again.
emulate_loader() {
  local loader=$root/$home/lib/ada-pa/ada-pa
  mv "$loader" "$loader.real"
  printf '#!/bin/sh\nexec qemu-%s "%s.real" "$@"\n' "$architecture" "$loader" >"$loader"
  chmod +x "$loader"
}

same_reports() {
  local flags=(--json --reporter=basic --reporter=ops --reporter=html --temp-dir=. -o out "$@")
  rm -rf "$root/out" "$work/usual"
  env --chdir="$root" "$usual" "${flags[@]}" >"$work/usual.json" &&
    mv "$root/out" "$work/usual" &&
    portable "${flags[@]}" >"$work/portable.json" &&
    diff "$work/usual.json" "$work/portable.json" &&
    diff -r --exclude='.*' "$work/usual" "$root/out"
}

exits_with() {
  portable "${@:2}" 2>/dev/null
  (($? == $1))
}

holds() {
  local file
  for file; do [[ -s $root/$home/$file ]] || return; done
}

# Many arm64 servers have pages of 64 KiB, on which a segment with a finer alignment does not load.
suits_large_pages() {
  ! readelf --wide --segments "$root/$home"/{bin,lib/ada-pa}/* | grep -w LOAD | grep -v '0x10000$'
}

for archive in "${@:2}"; do
  architecture=$(basename "${archive##*-linux-}" .tar.gz)
  root=$work/$architecture
  mkdir -p "$root/$home"
  tar -xzf "$archive" -C "$root/$home" --strip-components=1
  ln -s "$home/bin/ada-pa" "$root/ada-pa"
  cp -r fixtures "$root/inputs"
  gzip --keep "$root/inputs/sn1.log"

  check "the manual and licences" holds share/man/man1/ada-pa.1 share/bash-completion/completions/ada-pa \
    share/doc/ada-pa/{docs/install.md,licences/libc6,licences/libtbb,licences/common-licenses/LGPL-2.1}
  if [[ $architecture == aarch64 ]]; then check "pages of 64 KiB" suits_large_pages; fi
  if [[ $architecture != "$(uname -m)" ]]; then
    emulate_loader
  elif ! unshare --map-root-user true; then
    echo "skipped $architecture: an empty root needs user namespaces, which are not allowed here"
    ((++skipped))
    continue
  fi
  check "a GE log, on four threads" same_reports inputs/three_dumps.log -j4
  check "a compressed log, with a filter" same_reports inputs/sn1.log.gz --op=.
  check "a kernel table" same_reports inputs/kernels
  while read -r file; do
    check "$file" same_reports "$file"
  done < <(cd "$root" && find inputs -name 'trace_view.json' -o -name 'ascend_pytorch_profiler*.db')
  check "the exit status of wrong arguments" exits_with 2 --no-such-flag
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
