#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "pipeline/live/dump_history.hpp"
#include "pipeline/live/followed_file.hpp"
#include "pipeline/live/follower.hpp"

namespace ada {

// A followed name. It is much smaller than its Task, which is made only when needed.
struct LogName {
  std::string path;
  std::string stem;
  const std::string* folder = nullptr;  // of its reports
  std::uint64_t family = 0;
  bool is_rotated = false;  // see LogFamilies

  [[nodiscard]] Task task() const {
    Task made{.input = log_input(path), .folder = *folder};
    made.input.stem = stem;
    return made;
  }
};

// What all followed logs share.
struct FollowContext {
  const ReportOptions& options;
  const FollowHooks& hooks;
  SortSpace space;
  std::deque<LogName> names;  // a log is known by its place here
  DumpHistory history;
  boost::unordered_flat_map<FileId, std::size_t> file_owners;  // the log that reads each file
  std::size_t readers = 0;
  bool is_first_look = true;
};

}  // namespace ada
