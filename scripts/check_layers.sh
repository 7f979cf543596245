#!/usr/bin/env bash
# A layer includes only itself and those before it. A format's folder includes no other format's, and a
# common folder includes none.
set -euo pipefail

layers=(core grammars stages sinks pipeline cli)
# The profiler's settings are read like a format, but yield no spans and so have no folder in the pipeline.
formats=$(find pipeline/formats -mindepth 1 -type d -printf '%f|')settings
include='^\s*#\s*include\s*"'

status=0
allowed=
for layer in "${layers[@]}"; do
  allowed+=${allowed:+|}$layer
  if grep -rnP "$include(?!($allowed)/|\w+\.hpp\")" "$layer"; then
    echo "$layer/ may include only: ${allowed//|/, }"
    status=1
  fi
done

# Of grep's "file:line:text", keep those whose file is not in a folder of the included format.
if grep -rnP "$include.*/($formats)/" "${layers[@]}" | grep -vP "^[^:]*/($formats)/[^:]*:.*/\1/"; then
  echo "Only a format's own folders may include its headers."
  status=1
fi
exit "$status"
