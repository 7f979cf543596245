#!/usr/bin/env bash
# Usage: wheel_test.sh ADA_PA WHEEL|GIT_URL...      From the repository's root.
# Each wheel is installed in a fresh virtual environment, without a network. One for this machine must then give the
# same answers as ADA_PA, as a command and as a function. PYTHON names another interpreter.
# A URL such as git+file:///checkout is built from its last commit, with Debian's Python and meson-python.
set -uo pipefail
# shellcheck source=tests/packaging/checks.sh
source tests/packaging/checks.sh

function_test=$(realpath tests/packaging/analyse_test.py)

in_environment() { env --chdir="$root" PATH="$root/venv/bin" "$@"; }
packaged() { in_environment ada-pa "$@"; }
pip_install() { in_environment pip --isolated --disable-pip-version-check --quiet install --no-index "$@"; }

# has_program FOLDER MACHINE
has_program() { [[ -x $1/bin/ada-pa && -x $1/lib/ada-pa/ada-pa ]] && readelf --file-header "$1/lib/ada-pa/program" | grep -qi "$2"; }

leaves_nothing() {
  in_environment pip --isolated --quiet uninstall --yes ada-pa && [[ -z $(find "$root/venv" -type f -path '*venv/*ada[-_]pa*') ]]
}

check_installed() {
  check_documents "$root/venv/share"
  check "the man page" holds "$root/venv/share" man/man1/ada-pa.1
  check_runs
  check "ada_pa.analyse" in_environment python -I "$function_test" "$usual" "$raw_capture"
  check "pip removes it" leaves_nothing
}

for wheel in "${@:2}"; do
  if [[ $wheel == git+* ]]; then
    enter source
    check "a virtual environment" "${PYTHON:-/usr/bin/python3}" -m venv --system-site-packages "$root/venv"
    # Optimising would take several times as long, and is the same as in the other packages.
    check "pip builds and installs it" env --chdir="$root" CXXFLAGS='-O0 -fno-lto' \
      venv/bin/pip --isolated --disable-pip-version-check --quiet install --no-index --no-build-isolation "$wheel"
    check_installed
    continue
  fi
  wheel=$(realpath "$wheel")
  architecture=$(basename "${wheel##*manylinux_2_17_}" .whl)
  enter "wheel for $architecture"
  check "a virtual environment" "${PYTHON:-python3}" -m venv "$root/venv"
  if [[ $architecture != "$(uname -m)" ]]; then
    check "pip takes it for its machine" pip_install --platform "manylinux2014_$architecture" --no-deps --target target "$wheel"
    check "the program is of that machine" has_program "$root/target/ada_pa/portable" "${architecture/_/-}"
    continue
  fi
  check "pip installs it" pip_install "$wheel"
  check_installed
done
finish
