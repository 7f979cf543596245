# shellcheck shell=bash
# What the tests of the packages share. Each is run from the repository's root, with ada-pa as its first argument.

usual=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0 failed=0 skipped=0
subject=
raw_capture=inputs/raw_ascend_pt # never exported

# check DESCRIPTION COMMAND...
check() {
  if "${@:2}"; then
    echo "ok      $subject: $1"
    ((++passed))
  else
    echo "FAILED  $subject: $1"
    ((++failed))
  fi
}

skip() {
  echo "skipped $subject: $1"
  ((++skipped))
}

# enter NAME: makes `root`, a folder outside the checkout with a copy of the fixtures in inputs/.
enter() {
  subject=$1 root=$work/$1
  mkdir -p "$root"
  cp -r fixtures "$root/inputs"
}

# same_reports ARGUMENT...: the test's function `packaged`, which runs in `root`, must do as the usual program does.
same_reports() {
  local flags=(--json --reporter=basic --reporter=ops --reporter=html --temp-dir=. -o out "$@")
  rm -rf "$root/out" "$work/usual"
  env --chdir="$root" "$usual" "${flags[@]}" >"$work/usual.json" &&
    mv "$root/out" "$work/usual" &&
    packaged "${flags[@]}" >"$work/packaged.json" &&
    diff "$work/usual.json" "$work/packaged.json" &&
    diff -r --exclude='.*' "$work/usual" "$root/out"
}

exits_with() {
  packaged "${@:2}" 2>/dev/null
  (($? == $1))
}

# holds FOLDER FILE...
holds() {
  local file
  for file in "${@:2}"; do [[ -s $1/$file ]] || return; done
}

# check_documents SHARE_FOLDER
check_documents() {
  check "the manual, the completion and the skill" holds "$1" bash-completion/completions/ada-pa \
    ada-pa/skills/ada-pa/SKILL.md doc/ada-pa/{README.md,README.zh.md,docs/install.md}
}

check_runs() {
  check "a raw capture" same_reports "$raw_capture"
  check "a GE log, on four threads" same_reports inputs/three_dumps.log -j4
  check "the exit status of wrong arguments" exits_with 2 --no-such-flag
}

finish() {
  echo "$passed passed, $failed failed, $skipped skipped"
  ((failed == 0))
}
