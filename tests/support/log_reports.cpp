#include "tests/support/log_reports.hpp"

#include <stdexcept>

#include "tests/support/process.hpp"

namespace ada::test {

LogReports::LogReports(std::string_view log, Strings arguments) {
  write_file(path("run.log"), log);
  arguments.emplace_back("run.log");
  const Result result = run(arguments, {.cwd = scratch_.path()});
  if (result.status != 0) throw std::runtime_error("ada-pa failed: " + result.err);
}

}  // namespace ada::test
