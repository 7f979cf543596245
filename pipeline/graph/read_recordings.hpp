#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/model/error.hpp"
#include "pipeline/formats/format.hpp"
#include "pipeline/graph/analysis.hpp"

namespace ada {

class NoDumpError : public Error {
 public:
  using Error::Error;
};

// Says where GE puts its dumps, or what to do about an archive or the like if `place` is a folder with one.
NoDumpError no_dump_error(const std::string& place);

using NumberedRecordingHandler = std::function<void(Recording&, std::int64_t number)>;

// Numbers the recordings of each rank from 0, in the order in which they opened.
class RecordingCounter {
 public:
  std::int64_t next(const Recording& recording);
  // Of any one rank.
  [[nodiscard]] std::int64_t most() const;

 private:
  std::map<std::optional<int>, std::int64_t> counts_;
  std::map<std::optional<int>, std::vector<std::int64_t>> reserved_;  // for recordings that were overtaken
};

struct ReadHooks {
  ProgressHandler on_progress;
  ReadListeners listeners;
  // Once it returns true, the input ends with what has been written so far.
  std::function<bool()> should_stop;
  // For a running job's pipe, which is then read to its end whatever goes wrong. It gets each failure, and
  // a log's later dumps are still tried.
  std::function<void(const std::exception&)> on_failure;
};

// Reads an input to its end, and hands over each recording that --dump selects as soon as it is complete.
// A pipe is taken for a log unless another format knows its first bytes; Recording::format tells which it
// was.
void read_recordings(const Input& input, const ReportOptions& options, const Budget& budget,
                     const NumberedRecordingHandler& handle, const ReadHooks& hooks = {});

// Its title or else its path, and "standard input" for "-".
std::string display_name(const Input& input);

// Puts the file's name in front of the error's message.
Error located(const ContentError& error, const std::string& name);

}  // namespace ada
