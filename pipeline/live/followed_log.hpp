#pragma once

#include <set>

#include "pipeline/live/dump_history.hpp"
#include "pipeline/live/followed_file.hpp"
#include "pipeline/live/follower.hpp"

namespace ada {

// A log's name, followed from file to file. Failures go to the hooks, each once.
class FollowedLog {
 public:
  // The references outlive it.
  FollowedLog(Task task, const ReportOptions& options, SortSpace& space, const FollowHooks& hooks);
  FollowedLog(const FollowedLog&) = delete;
  FollowedLog& operator=(const FollowedLog&) = delete;
  ~FollowedLog();

  // Reads what is new, and returns whether there was any.
  bool poll(bool may_stay_open);
  // Hands over the dumps that are still open.
  void finish();

  // If this log's file was `other`'s before a rename, it skips the dumps that were reported under that name.
  void inherit_from(const FollowedLog& other, std::uint64_t inode);

 private:
  struct Reading;

  bool read_news();
  void drain();
  void take(Dump& dump);
  void attempt(const std::function<void()>& step);

  Task task_;
  const ReportOptions& options_;
  SortSpace& space_;
  const FollowHooks& hooks_;
  ReadHooks read_hooks_;
  DumpHistory history_;
  std::unique_ptr<FollowedFile> file_;
  std::unique_ptr<Reading> reading_;  // null after a fault in the file, until it is replaced
  std::set<std::uint64_t> inodes_;
  std::string last_failure_;
};

}  // namespace ada
