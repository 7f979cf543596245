#include "pipeline/formats/capture/raw_search.hpp"

#include <algorithm>
#include <string>

#include "core/io/file.hpp"
#include "pipeline/discovery/paths.hpp"
#include "stages/capture/raw/importer.hpp"
#include "stages/capture/raw/reading/problems.hpp"
#include "stages/capture/raw/reading/settings.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;

// An exporter that fails leaves its JSON open. The end of a compressed file cannot be seen at once.
bool is_closed_json(const fs::path& path) {
  if (is_compressed(path)) return true;
  std::error_code means_empty;
  const std::uintmax_t size = fs::file_size(path, means_empty);
  if (means_empty) return false;
  std::string end(std::min<std::uintmax_t>(size, 64), '\0');
  File::open(path).read_at(size - end.size(), std::as_writable_bytes(std::span(end)));
  std::erase_if(end, [](char letter) { return letter <= ' '; });
  return (end.ends_with(']') && !end.ends_with(",]")) || end.ends_with("]}");
}

// Whether the export has all that the raw data would give.
bool is_whole_export(const FoundCapture& found, const raw::Listing& listing) {
  bool has_kernels = !listing.has(raw::Content::logs);
  bool has_timeline = false;
  for (const fs::path& file : found.files) {
    const std::optional<FileKind> kind = kind_of_file(file);
    if (kind == FileKind::json_timeline && !is_closed_json(file)) return false;
    has_kernels = has_kernels || kind == FileKind::kernel_table || kind == FileKind::database;
    const bool lacks_python =
        listing.has(raw::Content::torch_ops) && file.filename().native().starts_with("msprof");
    has_timeline =
        has_timeline || ((kind == FileKind::json_timeline || kind == FileKind::database) && !lacks_python);
  }
  return has_kernels && has_timeline;
}

// An export may have deleted a part of the raw data, and then has more than what is left.
bool can_replace_export(const raw::Listing& listing, const FoundCapture& found) {
  const auto is_of_torch = [](const fs::path& file) {
    return file.filename().native().starts_with("trace_view");
  };
  if (!listing.has(raw::Content::logs) ||
      (std::ranges::any_of(found.files, is_of_torch) && !listing.has(raw::Content::torch_ops)))
    return false;
  try {
    return !raw::Settings::of(listing).devices.empty();
  } catch (const ContentError&) {
    return false;
  }
}

}  // namespace

void fall_back_on_raw_data(FoundCapture& found) {
  try {
    const raw::Listing listing = raw::Listing::of(found.home);
    if (found.path != found.home) {
      if (!listing.has_records() || !listing.more_runs.empty() || is_whole_export(found, listing) ||
          !can_replace_export(listing, found))
        return;
      found.warnings.emplace_back(
          "its export lacks a whole timeline or a kernel table, so its raw data stands in for them");
      found.path = found.home;
    }
    for (const raw::Series& series : listing.series) {
      for (const raw::Series::Slice& slice : series.slices) found.files.push_back(slice.path);
    }
  } catch (const Error&) {
    return;  // an export can do without the raw data, and reading that says what is wrong with it
  }
}

std::optional<ProfileFile> raw_data_to_read(const Input& input, const fs::path& top,
                                            const ReportOptions& options) {
  std::error_code means_no;
  const bool is_folder = fs::is_directory(input.path, means_no);
  if (options.reads_raw && options.skips_timeline)
    throw UsageError("--no-timeline reads an exported kernel table, and --raw reads no export",
                     "Leave one of them out.");
  if (!options.reads_raw && (!is_folder || (options.skips_timeline && !input.files.empty())))
    return std::nullopt;
  const fs::path& folder = is_folder ? input.path : top;
  if (!folder.empty() && raw::Listing::of(folder).has_records())
    return ProfileFile{folder, ProfileFile::Content::timeline, raw::make_importer};
  if (!is_folder)
    throw ContentError("--raw finds no raw data in a PROF_* or FRAMEWORK folder beside it",
                       "Leave that flag out.");
  throw raw::needs_export(
      "this capture has no table or timeline, and no raw calls, tasks or ops that ada-pa knows");
}

}  // namespace ada::capture
