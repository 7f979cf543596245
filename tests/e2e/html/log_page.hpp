#pragma once

#include <string>
#include <string_view>

#include "tests/support/browser.hpp"
#include "tests/support/ge_log.hpp"
#include "tests/support/log_reports.hpp"

namespace ada::test {

inline constexpr const char* page_file = "run_report_0.html";

// Runs `script` on the page of `log`.
inline Json on_page(std::string_view log, std::string_view script, Strings arguments = {}) {
  arguments.emplace_back("--reporter=html");
  return in_browser(LogReports(log, arguments).path(page_file), script);
}

// Thread 1 runs Add twice and Mul once in 480 µs, of which 80 are idle. The device works for the first half.
inline std::string small_log() {
  constexpr Nanos us = microsecond;
  GeLog log;
  log.span("Add", "OpExecute", 0, 200 * us).span("", "Tiling", 0, 150 * us);
  log.span("Add", "OpExecute", 200 * us, 300 * us).span("", "Tiling", 200 * us, 250 * us);
  log.span("Mul", "OpExecute", 380 * us, 480 * us).span("", "SyncStream", 390 * us, 470 * us);
  return log.span("Add", "Compute", 0, 240 * us).dump();
}

}  // namespace ada::test
