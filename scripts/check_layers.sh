#!/usr/bin/env bash
# Each folder may include only itself and those before it.
set -euo pipefail

status=0
allowed=
for layer in core grammars stages sinks pipeline cli; do
  allowed+=${allowed:+|}$layer
  if grep -rnsP "^\s*#\s*include\s*\"(?!($allowed)/|\w+\.hpp\")" "$layer"; then
    echo "$layer/ may include only: ${allowed//|/, }"
    status=1
  fi
done
exit "$status"
