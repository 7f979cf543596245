#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "pipeline/graph/ingest.hpp"
#include "pipeline/live/follow_context.hpp"

namespace ada {

// Turns one followed file into dumps. Between dumps it may let go of its reader, and is then small.
class LogFile {
 public:
  LogFile(NamedFile file, std::size_t log, FollowContext& context);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  // Reads what the last look() has found, and returns whether there was any.
  bool read_news();
  // Hands over the open dumps as far as they go. If the file grows after all, it is read again from its
  // start.
  void finish();

  FollowedFile::News look() { return news_ = file_.look(); }
  [[nodiscard]] bool has_open_dump() const;
  FollowedFile& file() { return file_; }

 private:
  struct Reading;

  void start_again();
  void drain();
  ReadContext read_context(const Task& task);
  void release_idle_reader();
  void take(Recording& dump);

  FollowContext& context_;
  FollowedFile file_;
  DumpHistory::Origin origin_;
  std::unique_ptr<Reading> reading_;
  // Where reading goes on, while there is no `reading_`.
  Ingest::Rest rest_;
  std::uint64_t lines_ = 0;
  FollowedFile::News news_ = FollowedFile::News::none;
  bool passes_text_;
  bool is_finished_ = false;
  bool is_corrupt_ = false;  // until it is rewritten
  bool is_registered_;       // in FollowContext::file_owners
};

}  // namespace ada
