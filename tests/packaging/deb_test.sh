#!/usr/bin/env bash
# Usage: deb_test.sh ADA_PA PACKAGE      From the repository's root.
# The Debian package, unpacked so that it needs no root, must write the same reports as ADA_PA.
set -uo pipefail
# shellcheck source=tests/packaging/checks.sh
source tests/packaging/checks.sh

packaged() { env --chdir="$root" usr/bin/ada-pa "$@"; }

enter deb
check "it unpacks" dpkg-deb --extract "$2" "$root"
check_documents "$root/usr/share"
check "the man page" holds "$root/usr/share" man/man1/ada-pa.1.gz
check_runs
finish
