#include "tests/e2e/fault_site.hpp"

namespace ada::test {
namespace {

const std::string& log_text() {
  static const std::string text = busy_dump(2) + busy_dump(10'000);
  return text;
}

}  // namespace

FaultSite::FaultSite() { write_file(scratch_ / "a.log", log_text()); }

const FaultSite::Files& FaultSite::reports() {
  static const Files files = [] {
    const FaultSite site;
    REQUIRE(site.shell("$ADA_PA a.log -o out").status == 0);
    return read_files(site / "out");
  }();
  return files;
}

Result FaultSite::shell(const std::string& script) const {
  return run_shell(script, {.cwd = scratch_.path()});
}

void FaultSite::check_refusal(const Result& result, std::string_view place, std::string_view cause) {
  CHECK(result.status == 1);
  CHECK(contains(result.err, place));
  CHECK(contains(result.err, cause));
}

// The comparisons are in parentheses so that a failure does not print megabytes.
void FaultSite::check_recovery() const {
  for (const auto& [name, content] : read_files(scratch_ / "out")) {
    if (!name.starts_with('.')) CHECK_MESSAGE((content == reports().at(name)), std::string(name));
  }
  CHECK((read_file(scratch_ / "a.log") == log_text()));
  CHECK(shell("$ADA_PA a.log -o out").status == 0);
  CHECK_MESSAGE((read_files(scratch_ / "out") == reports()), list_files(scratch_ / "out"));
}

}  // namespace ada::test
