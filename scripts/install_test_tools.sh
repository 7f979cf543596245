#!/usr/bin/env bash
# Installs the large programs without which some tests are skipped. From the repository's root.
set -euo pipefail
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

need chromium firefox-esr logrotate openmpi-bin

# Debian's npm cannot be installed beside another maker's Node.js.
command -v npm >/dev/null || need nodejs npm
npm install --prefix build-browser --no-save --no-audit --no-fund --ignore-scripts \
  puppeteer-core@24.43.1 axe-core@4.14.1
