#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "pipeline/live/log_file.hpp"

namespace ada {

// A log's name, followed from file to file. A job goes on writing to the file that it has opened, so files
// that have lost the name are read on too. Failures go to the hooks, and one that repeats goes there once.
class FollowedLog {
 public:
  FollowedLog(std::size_t log, FollowContext& context) : context_(context), log_(log) {}

  // Reads what is new, and returns whether there was any. Takes the descriptors that it keeps from `spare`.
  bool poll(std::size_t& spare);
  // Hands over the dumps that are still open.
  void finish();

 private:
  void look_at_name();
  bool read(LogFile& file);
  void drop_former_files(const std::function<bool(FollowedFile&)>& is_done);
  void attempt(const std::function<void()>& step);

  FollowContext& context_;
  std::size_t log_;
  std::unique_ptr<LogFile> current_;
  std::vector<std::unique_ptr<LogFile>> former_;  // oldest first
  std::uint64_t last_failure_ = 0;                // its hash
};

}  // namespace ada
