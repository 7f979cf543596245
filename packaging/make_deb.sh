#!/usr/bin/env bash
# Usage: make_deb.sh BUILD_FOLDER OUT_FOLDER      From the repository's root; the build has --prefix=/usr.
set -euo pipefail
umask 022

build=$(realpath "$1") out=$(realpath "$2")
tree=$out/debian/ada-pa

rm -rf "$out/debian"
ninja -C "$build" -j "$(nproc)"
meson install -C "$build" --no-rebuild --quiet --strip --destdir "$tree"
gzip -9n "$tree/usr/share/man/man1/ada-pa.1"
mkdir -p "$tree/DEBIAN"

cd "$out"
touch debian/control # dpkg-shlibdeps insists on one
depends=$(dpkg-shlibdeps -O "$tree/usr/bin/ada-pa")
cat >"$tree/DEBIAN/control" <<END
Package: ada-pa
Version: $("$tree/usr/bin/ada-pa" --version | grep -oE '[0-9][0-9.]*')
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-ada-pa} <${DEBEMAIL:-ada-pa@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Static-Built-Using: $(dpkg-query -W -f '${source:Package} (= ${source:Version})' libsqlite3-dev)
Section: devel
Priority: optional
Description: analyser for Huawei Ascend profiling data
 Says where the time of a torch_npu or msprof capture, or of a GE host log,
 went, and writes traces, tables and a web page, in bounded memory.
END
dpkg-deb --root-owner-group --build "$tree" "$out"
