#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "stages/memory/memory_log.hpp"
#include "stages/model/reader.hpp"
#include "stages/tasks/read_details.hpp"
#include "stages/tasks/task_store.hpp"
#include "stages/timeline/records/profile_facts.hpp"
#include "stages/timeline/records/records.hpp"

namespace ada {

inline constexpr ProblemKind damaged_events{
    "damaged_events",
    "events are skipped, because they are incomplete, have no time, or exceed the limits on size or depth",
    Loss::both};

inline constexpr ProblemKind launches_without_tasks{
    "launches_without_tasks", "the host launched tasks that the device's records do not have", Loss::device};

// A program may have a new call stack for every op, so only the first ones are kept whole.
class StackBudget {
 public:
  // Asked for each span whose stack is not yet kept.
  bool admits(std::string_view stack) {
    if (bytes_ > most_bytes) {
      ++spans_without_stack_;
      return false;
    }
    bytes_ += stack.size() + bytes_of_a_kind;
    return true;
  }

  void warn(Recording& recording) const {
    if (spans_without_stack_ == 0) return;
    recording.warnings.push_back("there are too many different call stacks to keep, so " +
                                 counted(spans_without_stack_, "span") + " show only their source line");
  }

 private:
  static constexpr std::size_t most_bytes = 4 << 20;
  static constexpr std::size_t bytes_of_a_kind = 256;

  std::size_t bytes_ = 0;
  std::int64_t spans_without_stack_ = 0;
};

// All that the importers of one profile fill. It outlives them.
struct ImportTarget {
  SortSpace& space;
  const ReadDetails& details;
  Recording& recording;  // for problems and warnings
  ProfileFacts& facts;
  TaskIndex& index;  // these two for a table of tasks
  TaskStore& tasks;
  TimelineRecords& timeline;
  MemoryLog& memory;
};

// Reads the files of one kind. It knows its producer's names, and nothing of the analysis.
class Importer : public Reader {
 public:
  // After each of its files.
  virtual void end_file() {}

  // Set if a file is not of the importer's kind at all. A profile that has a table of tasks does without that
  // file.
  std::optional<ContentError> refusal;
};

// Files that follow each other and have the same kind of importer share one.
struct ProfileFile {
  enum class Content : std::uint8_t { tasks, timeline, memory };

  std::filesystem::path path;
  Content content;
  std::unique_ptr<Importer> (*make_importer)(const ImportTarget&);
};

}  // namespace ada
