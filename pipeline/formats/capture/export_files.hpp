#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace ada::capture {

// The files of one export, by what they hold. Several of a kind are slices.
struct ExportFiles {
  using Paths = std::vector<std::filesystem::path>;

  Paths tables;
  Paths json_timelines;
  Paths databases;  // at most one
  Paths memory_tables;
  bool is_from_torch = false;  // its timelines have Python
  std::vector<std::string> warnings;

  // By their names. `files` are one folder's, sorted.
  static ExportFiles among(std::span<const std::filesystem::path> files);

  [[nodiscard]] bool has_timeline() const { return !json_timelines.empty() || !databases.empty(); }
  [[nodiscard]] bool empty() const { return tables.empty() && !has_timeline(); }

  // From another folder of the same export, for the kinds that this lacks.
  void add_missing(const ExportFiles& other);

  // The table, one timeline and the memory tables: nothing that would be counted twice.
  [[nodiscard]] Paths files_to_read() const;
};

}  // namespace ada::capture
