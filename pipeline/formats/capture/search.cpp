#include "pipeline/formats/capture/search.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "grammars/chrome_trace/framing.hpp"
#include "pipeline/discovery/folder_walk.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/capture/export_files.hpp"
#include "stages/capture/database/connection.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_level = 8;

bool has_table_header(std::string_view head) {
  try {
    return starts_like_table(head);
  } catch (const Error&) {
    return false;  // reading it as a log gives the message
  }
}

// As opposed to a log that has that ending, which may begin with a label such as [rank0]:.
bool looks_like_json(std::string_view head) {
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  const std::size_t first = head.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || is_utf16(head)) return true;
  return (head[first] == '{' || head[first] == '[') && head.find("dump start") == std::string_view::npos;
}

FolderListing listing_of(const fs::path& path) {
  FolderListing found{.path = path};
  walk_folders(path, [&](FolderListing& folder) {
    found = folder;
    folder.subfolders.clear();
  });
  return found;
}

bool has_name(const fs::path& path, std::string_view start) {
  return path.filename().native().starts_with(start);
}

bool holds(const FolderListing& folder, std::string_view subfolder) {
  return std::ranges::count(folder.subfolders, folder.path / subfolder) > 0;
}

class CaptureSearch {
 public:
  std::vector<FoundCapture> run(const fs::path& root) && {
    const Walk walk = walk_folders(root, [this](FolderListing& folder) { visit(folder); });
    for (const Error& failure : walk.failures) warnings_.insert(failure.what());
    if (!found_.empty()) std::ranges::move(warnings_, std::back_inserter(found_.front().warnings));
    return std::move(found_);
  }

 private:
  void visit(FolderListing& folder) {
    const std::size_t found_before = found_.size();
    const bool is_of_torch = holds(folder, export_folders[0]) || holds(folder, "FRAMEWORK") ||
                             folder.path.native().ends_with("_ascend_pt");
    if (is_of_torch) {
      add_torch_capture(folder);
    } else {
      add_msprof_export(folder);
    }
    if (found_.size() == found_before && is_raw(folder, is_of_torch))
      found_.push_back({.path = folder.path, .home = folder.path});

    if (found_.size() > found_before &&
        (is_of_torch || holds(folder, export_folders[1]) || has_name(folder.path, "PROF_")))
      folder.subfolders.clear();
    if (has_name(folder.path, "device_") && found_.size() > found_before) folder.subfolders.clear();
    if (folder.depth == deepest_level && !std::exchange(folder.subfolders, {}).empty())
      warnings_.insert(fmt::format("folders more than {} levels deep were not searched", deepest_level));
  }

  // PROF_* holds the same without Python, so it only fills in what is missing.
  void add_torch_capture(const FolderListing& top) {
    const FolderListing output = listing_of(top.path / export_folders[0]);
    ExportFiles exported = ExportFiles::among(output.files);
    const std::size_t found_before = found_.size();
    for (const fs::path& subfolder : top.subfolders) {
      if (!has_name(subfolder, "PROF_") || exported.is_from_torch) continue;
      if (exported.empty()) {
        add_msprof_export(listing_of(subfolder), top.path);
      } else {
        exported.add_missing(msprof_export(listing_of(subfolder)));
      }
    }
    if (exported.empty() && found_.size() == found_before) exported = msprof_export(top);
    add(exported, top.path);
    for (const char* totals : {"communication.json", "analysis.db"}) {
      if (found_.size() == found_before && std::ranges::count(output.files, output.path / totals) > 0)
        found_.push_back({.path = output.path / totals, .home = top.path});
    }
  }

  // Also for any folder of loose files.
  void add_msprof_export(const FolderListing& folder, const fs::path& home = {}) {
    const std::size_t found_before = found_.size();
    add(msprof_export(folder), home.empty() ? folder.path : home);
    if (found_.size() > found_before || !has_name(folder.path, "PROF_")) return;
    for (const fs::path& device : folder.subfolders) {
      if (has_name(device, "device_")) add(msprof_export(listing_of(device)), device);
    }
  }

  // In 2023 each device had folders for its summary and its timeline.
  static ExportFiles msprof_export(const FolderListing& folder) {
    ExportFiles exported;
    for (const std::string_view name :
         {export_folders[1], std::string_view("summary"), std::string_view("timeline")}) {
      if (holds(folder, name) && (name == export_folders[1] || has_name(folder.path, "device_")))
        exported.add_missing(ExportFiles::among(listing_of(folder.path / name).files));
    }
    if (exported.empty()) return ExportFiles::among(folder.files);
    exported.add_missing(ExportFiles::among(folder.files));
    return exported;
  }

  // MindSpore leaves a PROF_* beside files of its own, which are the export.
  static bool is_raw(const FolderListing& folder, bool is_of_torch) {
    const auto is_prof = [](const fs::path& path) { return has_name(path, "PROF_"); };
    const auto is_info = [](const fs::path& path) { return has_name(path, "profiler_info"); };
    if (is_of_torch)
      return holds(folder, "FRAMEWORK") || std::ranges::any_of(folder.subfolders, is_prof) ||
             std::ranges::any_of(folder.files, is_info);
    return is_prof(folder.path) && holds(folder, "host") &&
           folder.path.parent_path().filename() != "profiler";
  }

  void add(const ExportFiles& exported, const fs::path& home) {
    if (exported.empty()) return;
    std::vector<fs::path> files = exported.files_to_read();
    found_.push_back({.path = files.front(), .files = files, .home = home, .warnings = exported.warnings});
  }

  std::vector<FoundCapture> found_;
  std::set<std::string> warnings_;
};

}  // namespace

std::vector<FoundCapture> find_captures(const fs::path& path) {
  if (std::error_code means_no; fs::is_directory(path, means_no))
    return CaptureSearch().run(path.has_filename() ? path : path.parent_path());
  const std::optional<FileKind> kind = kind_of_file(path);
  if (!kind || kind == FileKind::memory_table) return {};
  FoundCapture found{.path = path, .files = {path}, .home = path.parent_path()};
  // Flows cross from one slice to the next, so a slice stands for all.
  if (kind == FileKind::json_timeline && has_name(path, "msprof_slice_")) {
    std::vector<fs::path> slices = listing_of(path.parent_path()).files;
    std::erase_if(slices, [](const fs::path& file) { return !has_name(file, "msprof_slice_"); });
    slices = ExportFiles::among(slices).json_timelines;
    if (std::ranges::count(slices, path) > 0) found = {slices.front(), slices, found.home};
  }
  return {found};
}

std::optional<FileKind> kind_of_file(const fs::path& path) {
  const fs::path name = uncompressed_name(path);
  if (parse_table_name(name.native())) return FileKind::kernel_table;
  if (name == "memory_record.csv" || name == "operator_memory.csv") return FileKind::memory_table;
  const std::string head = beginning_of(path);
  const std::string extension = name.extension();
  if (head.starts_with(sqlite_magic) || boost::iequals(extension, ".db")) return FileKind::database;
  if (chrome_trace::begins_trace(head) == true || parse_timeline_name(name.native()))
    return FileKind::json_timeline;
  if (std::error_code means_no;
      boost::iequals(extension, ".json") && fs::is_regular_file(path, means_no) && looks_like_json(head))
    return FileKind::json_timeline;
  return has_table_header(head) ? std::optional(FileKind::kernel_table) : std::nullopt;
}

}  // namespace ada::capture
