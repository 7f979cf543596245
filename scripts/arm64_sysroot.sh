#!/usr/bin/env bash
# Usage: arm64_sysroot.sh FOLDER
# Unpacks Debian's arm64 builds of our libraries there. apt keeps its state inside, so the system's
# own packages and architectures stay as they are.
set -euo pipefail
# shellcheck source=scripts/packages.sh
source "$(dirname "$0")/packages.sh"

sysroot=$(realpath -m "$1")
packages=("${library_packages[@]}" "${test_library_packages[@]}" "${runtime_packages[@]}")
[[ -f $sysroot/packages && $(<"$sysroot/packages") == "${packages[*]}" ]] && exit

mkdir -p "$sysroot/apt/lists/partial"
cd "$sysroot/apt"
apt=(
  apt-get -q -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
  -o "Dir::State=$PWD" -o Dir::State::status=/dev/null -o "Dir::Cache=$PWD"
)
"${apt[@]}" update || echo "Some package lists could not be updated; trying with the rest."
"${apt[@]}" download "${packages[@]}"
for package in *.deb; do dpkg-deb --extract "$package" "$sysroot"; done
cd "$sysroot"
rm -r apt

# Absolute links would lead out of the sysroot.
find . -type l -lname '/*' -print0 | while read -r -d '' link; do
  ln -sfr "$sysroot$(readlink "$link")" "$link"
done
printf "[constants]\nsysroot = '%s'\n" "$sysroot" >location.ini
echo "${packages[*]}" >packages
