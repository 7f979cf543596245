#include "pipeline/formats/capture/search.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "grammars/chrome_trace/framing.hpp"
#include "pipeline/discovery/folder_walk.hpp"
#include "pipeline/discovery/foreign_files.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/capture/database_files.hpp"
#include "pipeline/formats/capture/export_files.hpp"
#include "pipeline/formats/capture/info_files.hpp"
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

fs::path folder_title(const fs::path& folder) {
  std::error_code gives_empty;
  const bool has_no_name = folder.filename() == "." || folder.filename() == "..";
  return has_no_name ? fs::canonical(folder, gives_empty).filename() : folder;
}

// At Level0, torch_npu leaves CANN's calls out of the JSON alone.
bool has_fuller_database(const ExportFiles& exported) {
  return !exported.json_timelines.empty() && !exported.databases.empty() &&
         has_name(exported.databases.front(), "ascend_pytorch_") &&
         read_capture_info(exported.json_timelines.front()).level == "Level0" &&
         has_cann_calls(exported.databases.front());
}

class CaptureSearch {
 public:
  std::vector<FoundCapture> run(const fs::path& root) && {
    const Walk walk = walk_folders(root, [this](FolderListing& folder) { visit(folder); });
    for (const Error& failure : walk.failures) warnings_.insert(failure.what());
    if (!found_.empty()) std::ranges::move(warnings_, std::back_inserter(found_.front().warnings));
    std::map<fs::path, int> captures_in;
    for (const FoundCapture& found : found_) ++captures_in[found.home];
    for (FoundCapture& found : found_) {
      if (captures_in[found.home] == 1) found.title = folder_title(found.home);
    }
    return std::move(found_);
  }

 private:
  void visit(FolderListing& folder) {
    const std::size_t found_before = found_.size();
    const bool is_of_torch = holds(folder, export_folders[0]) || holds(folder, "FRAMEWORK") ||
                             folder.path.native().ends_with("_ascend_pt") ||
                             folder.path.native().ends_with("_ascend_ms");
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
    if (found_.size() > found_before) {
      FoundCapture& first = found_[found_before];
      first.files.insert(first.files.end(), exported.memory_tables.begin(), exported.memory_tables.end());
      std::ranges::copy(exported.packed, std::back_inserter(first.packed));
    } else if (!exported.empty()) {
      add(exported, top.path);
    } else if (const ExportFiles loose = msprof_export(top); !loose.empty()) {
      add(loose, top.path);
    } else {
      add_capture_without_kernels(top, output, exported);
    }
  }

  // Of a torch_npu capture that has no kernel table and no timeline to read.
  void add_capture_without_kernels(const FolderListing& top, const FolderListing& output,
                                   const ExportFiles& exported) {
    for (const fs::path totals : {"communication.json", "analysis.db"}) {
      const auto file = std::ranges::find(output.files, totals, uncompressed_name);
      if (file == output.files.end()) continue;
      found_.push_back(
          {.path = *file, .files = exported.memory_tables, .home = top.path, .packed = exported.packed});
      return;
    }
    add(exported, top.path);
    if (exported.packed.empty() && !exported.memory_tables.empty())
      found_.push_back({.path = top.path, .home = top.path});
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
    if (exported.empty() && exported.packed.empty()) return ExportFiles::among(folder.files);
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
    // If nothing can be read, the first try says why.
    const std::vector<fs::path> files =
        exported.empty() ? exported.packed : exported.files_to_read(has_fuller_database(exported));
    if (files.empty()) return;
    found_.push_back({.path = files.front(),
                      .files = files,
                      .home = home,
                      .warnings = exported.warnings,
                      .packed = exported.packed_and_needed()});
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
  if (is_memory_table(name.native())) return FileKind::memory_table;
  const std::string head = beginning_of(path);
  if (foreign_content(head)) return std::nullopt;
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
