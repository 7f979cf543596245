#pragma once

#include "tests/support/support.hpp"

namespace ada::test {

// A folder with a.log, whose first dump is small and whose second is large, in which a run is made to fail.
class FaultSite {
 public:
  using Files = std::map<std::string, std::string>;

  FaultSite();

  // What an undisturbed run writes.
  static const Files& reports();

  // Runs a script there.
  [[nodiscard]] Result shell(const std::string& script) const;
  Path operator/(const Path& name) const { return scratch_ / name; }

  // Exit status 1, and a message that names the place and the cause.
  static void check_refusal(const Result& result, std::string_view place, std::string_view cause);

  // Every report in out/ is whole, the log is as it was, and a rerun leaves exactly the right files.
  void check_recovery() const;

 private:
  Scratch scratch_;
};

}  // namespace ada::test
