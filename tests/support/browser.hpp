#pragma once

#include <string_view>

#include "tests/support/checks.hpp"
#include "tests/support/json.hpp"

namespace ada::test {

// Skipped without the browsers, Node.js, or the packages in build-browser/ (see docs/development.md).
doctest::skip needs_browser();

// Loads the page in Chromium and in Firefox, runs `script` there as the body of an async function, and gives
// what that returns. Throws if a script fails, or if the two answers differ. The script can call the
// functions of browser_probe.js. All tests share the two browsers; under a sanitizer or an emulator only
// Chromium runs, unless ADA_PA_BROWSERS names others.
Json in_browser(const Path& page, std::string_view script, int window_width = 1280);

}  // namespace ada::test
