#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/formats/format.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture {

// The files of one export, by what they hold. Several of a kind are slices.
struct ExportFiles {
  using Paths = std::vector<std::filesystem::path>;

  Paths tables;
  Paths json_timelines;
  Paths databases;  // at most one
  Paths memory_tables;
  Paths packed;                // would be among those, or a job's files, if they were unpacked
  bool is_from_torch = false;  // its timelines have Python
  std::vector<std::string> warnings;

  // By their names. `files` are one folder's, sorted.
  static ExportFiles among(std::span<const std::filesystem::path> files);

  [[nodiscard]] bool has_timeline() const { return !json_timelines.empty() || !databases.empty(); }
  [[nodiscard]] bool empty() const { return tables.empty() && !has_timeline(); }

  // From another folder of the same export, for the kinds that this lacks.
  void add_missing(const ExportFiles& other);

  // The table, one timeline and the memory tables: nothing that would be counted twice.
  [[nodiscard]] Paths files_to_read(bool prefers_database) const;
  // Those of `packed` that hold something which the readable files do not.
  [[nodiscard]] Paths packed_and_needed() const;
};

// Whether its name says that it is an archive, or compressed with neither gzip nor zstd.
bool is_packed(const std::filesystem::path& file);

bool is_memory_table(std::string_view name);

// 2 for msprof_slice_2_20260101000000.json.
std::optional<int> timeline_slice(std::string_view name);

// Counts what an export should have had beside the files that were read: missing slices, and files that are
// packed in a way that ada-pa cannot undo. Those are among the input's companions.
void count_omissions(const Input& input, std::span<const ProfileFile> read, bool skips_timeline,
                     Recording& recording);

}  // namespace ada::capture
