#pragma once

#include <string_view>

#include "tests/support/checks.hpp"
#include "tests/support/json.hpp"

namespace ada::test {

inline doctest::skip needs_browser() { return needs_command("chromium"); }

// Loads the page in headless Chromium, runs `script` there as the body of a function, and gives what that
// returns. Throws if a script of the page or this one fails. Each call starts a browser, so ask much at once.
// The script can call one(selector), all(selector), texts(selector), cells(row_selector), type(selector,
// text) and hover(element), which gives the tooltip's lines.
Json in_browser(const Path& page, std::string_view script, int window_width = 1280);

}  // namespace ada::test
