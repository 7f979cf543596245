#include "pipeline/formats/capture/export_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "grammars/capture/kernel_names.hpp"
#include "pipeline/sources/compressed_names.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;

// A compressed file counts under the name of its original, unless that is there too.
std::string counted_name(const fs::path& file, std::span<const fs::path> files) {
  const bool is_copy =
      is_compressed(file) && std::ranges::binary_search(files, file.parent_path() / file.stem());
  return is_copy ? "" : uncompressed_name(file).string();
}

// All slices, and the newest table that is not one.
void pick_tables(std::span<const fs::path> files, ExportFiles& exported) {
  std::set<int> slices;
  for (const fs::path& file : std::views::reverse(files)) {
    const std::optional<TableName> name = parse_table_name(counted_name(file, files));
    if (!name) continue;
    if (!name->is_summary && !exported.tables.empty()) break;  // it repeats the slices' rows
    exported.tables.push_back(file);
    if (!name->slice) break;
    if (!slices.insert(*name->slice).second && exported.warnings.empty()) {
      exported.warnings.push_back(
          fmt::format("there is more than one slice {}, so two exports are probably counted together; move "
                      "the older one away",
                      *name->slice));
    }
  }
}

// Of several exports, the last by name is the newest.
void pick_timelines(std::span<const fs::path> files, ExportFiles& exported) {
  using enum TimelineName::Format;
  std::map<TimelineName::Format, ExportFiles::Paths> whole;
  std::map<std::string, fs::path> parts;  // by their name without the time of their export
  for (const fs::path& file : files) {
    const std::string text = counted_name(file, files);
    const std::optional<TimelineName> name = parse_timeline_name(text);
    if (!name) continue;
    if (name->is_part) {
      parts[text.starts_with("msprof_slice_") ? text.substr(0, text.rfind('_')) : text] = file;
    } else {
      whole[name->format] = {file};
    }
  }
  exported.is_from_torch = whole.contains(torch_json) || whole.contains(torch_database);
  exported.json_timelines = whole[exported.is_from_torch ? torch_json : msprof_json];
  exported.databases = whole[exported.is_from_torch ? torch_database : msprof_database];
  if (exported.is_from_torch || !exported.json_timelines.empty()) return;
  for (const auto& [name, file] : parts) exported.json_timelines.push_back(file);
}

bool is_job_table(std::string_view name) {
  return name == "communication.json" || name == "communication_matrix.json" || name == "analysis.db";
}

bool is_packed_export(const fs::path& file, std::span<const fs::path> files) {
  if (!is_packed(file)) return false;
  const std::string name = unpacked_name(file);
  const auto is_there = [&](const char* ending) {
    return std::ranges::binary_search(files, file.parent_path() / (name + ending));
  };
  return (parse_table_name(name) || parse_timeline_name(name) || is_memory_table(name) ||
          is_job_table(name)) &&
         std::ranges::none_of(readable_endings, is_there);
}

}  // namespace

ExportFiles ExportFiles::among(std::span<const fs::path> files) {
  ExportFiles exported;
  pick_tables(files, exported);
  pick_timelines(files, exported);
  for (const fs::path& file : files) {
    if (is_memory_table(counted_name(file, files))) exported.memory_tables.push_back(file);
    if (is_packed_export(file, files)) exported.packed.push_back(file);
  }
  return exported;
}

void ExportFiles::add_missing(const ExportFiles& other) {
  if (tables.empty() && !is_from_torch) {
    tables = other.tables;
    warnings = other.warnings;
  }
  if (is_from_torch) return;
  packed.insert(packed.end(), other.packed.begin(), other.packed.end());
  if (json_timelines.empty()) json_timelines = other.json_timelines;
  if (databases.empty()) databases = other.databases;
}

// A database has the kernels' types and shapes, which JSON lacks, so it is the better one without a table.
ExportFiles::Paths ExportFiles::files_to_read(bool prefers_database) const {
  const bool takes_database =
      !databases.empty() && (prefers_database || tables.empty() || json_timelines.empty());
  Paths files = tables;
  const Paths& timeline = takes_database ? databases : json_timelines;
  files.insert(files.end(), timeline.begin(), timeline.end());
  if (!is_from_torch || !takes_database)
    files.insert(files.end(), memory_tables.begin(), memory_tables.end());
  return files;
}

ExportFiles::Paths ExportFiles::packed_and_needed() const {
  using enum TimelineName::Format;
  const auto is_needed = [this](const fs::path& file) {
    const std::string name = unpacked_name(file);
    if (const std::optional<TableName> table = parse_table_name(name))
      return tables.empty() ? databases.empty() : table->slice.has_value();
    if (const std::optional<TimelineName> timeline = parse_timeline_name(name)) {
      if (timeline->format == torch_json || timeline->format == torch_database) return !is_from_torch;
      return !has_timeline() || (timeline->is_part && databases.empty() && !is_from_torch);
    }
    return !is_memory_table(name) || !is_from_torch || !json_timelines.empty();
  };
  Paths needed;
  std::ranges::copy_if(packed, std::back_inserter(needed), is_needed);
  return needed;
}

bool is_packed(const fs::path& file) { return unpacked_name(file) != uncompressed_name(file); }

bool is_memory_table(std::string_view name) {
  return name == "memory_record.csv" || name == "operator_memory.csv" || name == "npu_module_mem.csv";
}

std::optional<int> timeline_slice(std::string_view name) {
  if (!parse_timeline_name(name)) return std::nullopt;
  return number_between("msprof_slice_",
                        name.substr(0, name.find_first_of("_.", std::size("msprof_slice_"))));
}

}  // namespace ada::capture
