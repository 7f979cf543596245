#pragma once

#include "tests/support/support.hpp"

namespace ada::test {

// A use of ada-pa, with the files that it starts from.
struct FaultJob {
  std::string arguments;  // in which $IN is the input; reports go to out/
  std::string input;
  std::map<std::string, std::string> files;  // the first is one that it reads
  std::string preparation = "true";
};

// Permissions do not bind root until it gives up its capabilities.
std::string without_privilege(std::string_view command);

// A folder in which a job is made to fail.
class FaultSite {
 public:
  using Files = std::map<std::string, std::string>;

  // Converts a.log, whose first dump is small and whose second is large.
  FaultSite();
  // `job` lasts as long as the process.
  explicit FaultSite(const FaultJob& job);

  // What an undisturbed run writes.
  [[nodiscard]] const Files& reports() const;
  // Those in out/ now, without hidden files.
  [[nodiscard]] Files reports_now() const;

  // Runs a script there, in which `job` runs the job, after the words of $WITH.
  [[nodiscard]] Result shell(const std::string& script) const;
  Path operator/(const Path& name) const { return scratch_ / name; }

  // Exit status 1, and a message that names the place and the cause.
  static void check_refusal(const Result& result, std::string_view place, std::string_view cause);

  // Every report in out/ is whole, the inputs are as they were, and a rerun leaves the right files and no
  // draft.
  void check_recovery() const;

 private:
  const FaultJob& job_;
  Scratch scratch_;
};

}  // namespace ada::test
