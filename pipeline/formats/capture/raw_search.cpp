#include "pipeline/formats/capture/raw_search.hpp"

#include <algorithm>
#include <string>

#include "core/io/file.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/capture/info_files.hpp"
#include "stages/capture/importers.hpp"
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
bool can_replace_export(const raw::Listing& listing, std::span<const fs::path> files) {
  const auto is_of_torch = [](const fs::path& file) {
    return file.filename().native().starts_with("trace_view");
  };
  if (!listing.has(raw::Content::logs) || !listing.more_runs.empty() ||
      (std::ranges::any_of(files, is_of_torch) && !listing.has(raw::Content::torch_ops)))
    return false;
  try {
    return !raw::Settings::of(listing).devices.empty();
  } catch (const ContentError&) {
    return false;
  }
}

// Empty if there is none, or it cannot be listed.
raw::Listing raw_data_beside(const Input& input) {
  try {
    return input.path == "-" ? raw::Listing() : raw::Listing::of(read_capture_info(input.path).folder);
  } catch (const Error&) {
    return {};
  }
}

// A file that the user has named is read in any case.
bool may_leave_export(const Input& input, const ReportOptions& options) {
  std::error_code means_no;
  return input.is_found && !options.reads_raw && !options.skips_timeline &&
         !fs::is_directory(input.path, means_no);
}

bool shows_damaged_export(const Problem& problem) {
  const std::string_view key = problem.kind->key;
  return problem.loss != Loss::none || key == "unusable_file" || key == "timeline_of_another_run" ||
         key == "cut_memory_table";
}

}  // namespace

void fall_back_on_raw_data(FoundCapture& found) {
  try {
    const raw::Listing listing = raw::Listing::of(found.home);
    if (found.path != found.home) {
      if (!listing.has_records() || is_whole_export(found, listing) ||
          !can_replace_export(listing, found.files))
        return;
      found.warnings.emplace_back(
          "its export lacks a whole timeline or a kernel table, so its raw data is read instead");
      found.path = found.home;
    }
    for (const raw::Series& series : listing.series) {
      for (const raw::Series::Slice& slice : series.slices) found.files.push_back(slice.path);
    }
  } catch (const Error&) {
    return;  // an export can do without the raw data, and reading that says what is wrong with it
  }
}

bool has_raw_data_instead(const Input& input, const ReportOptions& options) {
  return may_leave_export(input, options) && can_replace_export(raw_data_beside(input), input.files);
}

void check_export(const Input& input, const ReportOptions& options, Recording& recording) {
  constexpr Nanos clock_error = millisecond;  // older exporters set the device's clock differently
  const raw::Listing listing = raw_data_beside(input);
  if (may_leave_export(input, options) && listing.problems.empty() &&
      can_replace_export(listing, input.files)) {
    const auto damage = std::ranges::find_if(recording.problems, shows_damaged_export);
    if (damage != recording.problems.end()) throw ContentError(std::string(damage->kind->key));
    const Nanos exported = recording.spans.size() == 0 ? 0 : recording.spans.latest_end();
    if (raw::end_of_last_kernel(listing, raw::Settings::of(listing)) > exported + clock_error)
      throw ContentError("it ends before the last kernel");
  }
  if (!listing.is_unfinished()) return;
  recording.problems.add(raw::unfinished_run, 0);
  recording.is_cut = true;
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
    return ProfileFile{folder, ProfileFile::Content::timeline, make_raw_importer};
  if (!is_folder)
    throw ContentError("--raw finds no raw data in a PROF_* or FRAMEWORK folder beside it",
                       "Leave that flag out.");
  throw raw::needs_export(
      "this capture has no table or timeline, and no raw calls, tasks or ops that ada-pa knows");
}

}  // namespace ada::capture
