#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "core/model/error.hpp"
#include "stages/memory/memory_log.hpp"
#include "stages/model/reader.hpp"
#include "stages/tasks/read_details.hpp"
#include "stages/tasks/task_store.hpp"
#include "stages/timeline/profile_facts.hpp"
#include "stages/timeline/records.hpp"

namespace ada {

inline constexpr ProblemKind damaged_events{
    "damaged_events",
    "left out of the timeline, as they are not whole, lack a time, or are over the limits on size or depth",
    Loss::both};

// All that the importers of one profile fill. It outlives them.
struct ImportTarget {
  SortSpace& space;
  const ReadDetails& details;
  Dump& dump;  // for problems and warnings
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
