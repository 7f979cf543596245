#!/usr/bin/env bash
# Usage: archive_test.sh ADA_PA ARCHIVE...      From the repository's root.
# Each portable archive must write the same reports as ADA_PA: in an otherwise empty root if it is for this
# machine, and else under qemu.
set -uo pipefail
# shellcheck source=tests/packaging/checks.sh
source tests/packaging/checks.sh

home='opt/my tools: 1'

# Through a link, and with the variables that a training job leaves behind.
packaged() {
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

# Many arm64 servers have pages of 64 KiB, on which a segment with a finer alignment does not load.
suits_large_pages() {
  ! readelf --wide --segments "$root/$home"/{bin,lib/ada-pa}/* | grep -w LOAD | grep -v '0x10000$'
}

for archive in "${@:2}"; do
  architecture=$(basename "${archive##*-linux-}" .tar.gz)
  enter "$architecture"
  mkdir -p "$root/$home"
  tar -xzf "$archive" -C "$root/$home" --strip-components=1
  ln -s "$home/bin/ada-pa" "$root/ada-pa"
  gzip --keep "$root/inputs/sn1.log"

  check_documents "$root/$home/share"
  check "the man page and licences" holds "$root/$home/share" man/man1/ada-pa.1 \
    doc/ada-pa/licences/{libc6,libtbb,common-licenses/LGPL-2.1}
  if [[ $architecture == aarch64 ]]; then check "pages of 64 KiB" suits_large_pages; fi
  if [[ $architecture != "$(uname -m)" ]]; then
    emulate_loader
  elif ! unshare --map-root-user true; then
    skip "an empty root needs user namespaces, which are not allowed here"
    continue
  fi
  check_runs
  check "a compressed log, with a filter" same_reports inputs/sn1.log.gz --op=.
  check "a kernel table" same_reports inputs/kernels
  while read -r file; do
    check "$file" same_reports "$file"
  done < <(cd "$root" && find inputs -name 'trace_view.json' -o -name 'ascend_pytorch_profiler*.db')
done
finish
