# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that the project needs, and how to get them. Sourced by other scripts.

library_packages=(
  libboost1.81-dev libcli11-dev libfmt-dev libisal-dev libre2-dev libsimdjson-dev libsqlite3-dev
  libtbb-dev libxxhash-dev libzstd-dev nlohmann-json3-dev zlib1g-dev
)
# What those bring for running the program. A sysroot gets no dependencies, so it needs them by name.
runtime_packages=(
  gcc-12-base libc6 libfmt9 libgcc-s1 libisal2 libre2-9 libsimdjson14 libsqlite3-0 libstdc++6 libtbb12 libtbbmalloc2
  libxxhash0 libzstd1 zlib1g
)
test_library_packages=(doctest-dev libprotozero-dev librapidcheck-dev)
build_packages=(g++ meson ninja-build pkgconf "${library_packages[@]}")
test_packages=("${build_packages[@]}" "${test_library_packages[@]}" jq mold sqlite3 time zstd)
clang_packages=(clang-22 libclang-rt-22-dev)
lint_packages=(clang-format-19 clang-tidy-22 flake8 git mypy shellcheck)
cluster_packages=(munge slurm-client slurmctld slurmd)

# need PACKAGE...: installs those that are missing. Without apt, the tools will say what they lack.
need() {
  command -v apt-get >/dev/null || return 0
  local installed missing apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u)
  mapfile -t missing < <(printf '%s\n' "$@" | sort -u | comm -23 - <(echo "$installed"))
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update || echo "Some package lists could not be updated; trying with the rest."
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
} >&2
