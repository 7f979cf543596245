#pragma once

#include <string_view>

#include "tests/support/files.hpp"

namespace ada::test {

// Runs ada-pa on `log`, saved as run.log, and keeps what it wrote. Throws if that fails.
class LogReports {
 public:
  LogReports(std::string_view log, Strings arguments);

  [[nodiscard]] Path path(const Path& name) const { return scratch_ / name; }
  [[nodiscard]] std::string bytes(const Path& name) const { return read_file(path(name)); }

 private:
  Scratch scratch_;
};

}  // namespace ada::test
