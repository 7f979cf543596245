#pragma once

#include "tests/support/support.hpp"

namespace ada::test {

// A dump in which MatMul tiles for `tiling` and then waits, 100 µs in all. Each `step` has other times.
std::string step_dump(std::int64_t step, Nanos tiling = 20 * microsecond);

// A folder in which batches, merges and followers run.
class Site {
 public:
  using Files = std::map<std::string, std::string>;

  Path operator/(const Path& name) const { return scratch_ / name; }
  [[nodiscard]] Launch launch(Launch base = {}) const;
  [[nodiscard]] Result run(const Strings& arguments, const Launch& base = {}) const;
  // These throw unless they succeed, and give standard output.
  std::string succeed(const Strings& arguments, const Launch& base = {}) const;  // NOLINT(*-use-nodiscard)
  std::string shell(const std::string& script) const;                            // NOLINT(*-use-nodiscard)

  void write(const Path& name, std::string_view content) const { write_file(scratch_ / name, content); }
  // logs/<rank>/train.log, of which that of `straggler` tiles three times as long.
  void write_job(int ranks, int straggler = -1) const;

  // The files below `folder`, without a batch's state.
  [[nodiscard]] Files reports(const Path& folder) const;
  // The summaries among them, which stand for their dumps.
  [[nodiscard]] Strings summaries(const Path& folder) const;

 private:
  Scratch scratch_;
};

}  // namespace ada::test
