#!/usr/bin/env bash
# Usage: make_archive.sh ARCHITECTURE BUILD_FOLDER SYSROOT MAN_PAGE OUT_FOLDER      From the repository's root.
# Packs a program with the loader and libraries that it has under SYSROOT, so that it needs only a kernel.
set -euo pipefail
umask 022
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

architecture=$1 build=$2 sysroot=$3 man_page=$4 out=$5
version=$(grep -oE '[0-9][0-9.]*' "$build/version.hpp" | tail -n 1)
name=ada-pa-$version-linux-$architecture
tree=$out/$name
libraries=$tree/lib/ada-pa
documents=$tree/share/doc/ada-pa

# bundle LIBRARY...: each with all that it needs.
bundle() {
  local library path
  for library; do
    [[ -e $libraries/$library || $library == ld-linux* ]] && continue
    path=$sysroot/usr/lib/$architecture-linux-gnu/$library
    [[ -e $path ]] || path=$sysroot/lib/$architecture-linux-gnu/$library
    install -m 644 "$path" "$libraries"
    bundle_needs_of "$path"
  done
}

bundle_needs_of() {
  local needs
  mapfile -t needs < <(readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
  bundle "${needs[@]}"
}

rm -rf "$tree"
mkdir -p "$tree/bin" "$libraries" "$documents/licences"
"$architecture-linux-gnu-strip" -o "$tree/bin/ada-pa" "$build/packaging/launcher"
"$architecture-linux-gnu-strip" -o "$libraries/program" "$build/ada-pa"
install "$sysroot/lib/$architecture-linux-gnu"/ld-linux*.so.? "$libraries/ada-pa"
bundle_needs_of "$build/ada-pa"
# oneTBB opens its allocator by name. The others keep the host's out, should /etc/ld.so.preload need them.
bundle libtbbmalloc.so.2 libdl.so.2 libpthread.so.0 librt.so.1

install -D -m 644 "$man_page" "$tree/share/man/man1/ada-pa.1"
install -D -m 644 packaging/completion.bash "$tree/share/bash-completion/completions/ada-pa"
install -D -m 644 -t "$tree/share/ada-pa/skills/ada-pa" skills/ada-pa/SKILL.md
cp -r --no-preserve=mode README*.md CHANGELOG.md docs examples "$documents"
for package in "${library_packages[@]}" libc6 libstdc++6; do
  install -m 644 "$sysroot/usr/share/doc/$package/copyright" "$documents/licences/${package%-dev}"
done
# Debian's notices only point to the text of the common licences.
grep -rhoP '/usr/share/common-licenses/[\w.+-]*\w' "$documents/licences" | sort -u |
  xargs install -D -m 644 -t "$documents/licences/common-licenses"
echo "The libraries are Debian 12's, unchanged. Their sources are at https://sources.debian.org." \
  >"$documents/licences/README"

tar -C "$out" --sort=name --owner=0 --group=0 --numeric-owner -czf "$tree.tar.gz" "$name"
rm -r "$tree"
echo "$tree.tar.gz"
