#!/usr/bin/env bash
# Usage: make_deb.sh BUILD_FOLDER      From the repository's root; the folder has --prefix=/usr.
set -euo pipefail
umask 022

build=$(realpath "$1")
tree=$build/debian/ada-pa
documents=$tree/usr/share/doc/ada-pa

rm -rf "$build/debian"
ninja -C "$build" -j "$(nproc)"
meson install -C "$build" --no-rebuild --quiet --strip --destdir "$tree"
gzip -9n "$tree/usr/share/man/man1/ada-pa.1"
mkdir -p "$documents" "$tree/DEBIAN"
for item in README.md docs examples; do
  if [[ -e $item ]]; then cp -r --no-preserve=mode "$item" "$documents"; fi
done

cd "$build"
touch debian/control # dpkg-shlibdeps insists on one
depends=$(dpkg-shlibdeps -O "$tree/usr/bin/ada-pa")
cat >"$tree/DEBIAN/control" <<END
Package: ada-pa
Version: $("$tree/usr/bin/ada-pa" --version | grep -oE '[0-9][0-9.]*')
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-ada-pa} <${DEBEMAIL:-ada-pa@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Section: devel
Priority: optional
Description: analyser for Huawei Ascend profiling data
 Turns GE host logs, kernel tables, step traces and CPU operator files into
 a ranking of ops, traces, tables and a web page, in bounded memory.
END
dpkg-deb --root-owner-group --build "$tree" "$build"
