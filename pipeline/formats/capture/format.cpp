#include "pipeline/formats/format.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "grammars/chrome_trace/framing.hpp"
#include "pipeline/discovery/folder_walk.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/capture/database_files.hpp"
#include "pipeline/formats/capture/export_files.hpp"
#include "pipeline/formats/capture/info_files.hpp"
#include "pipeline/formats/capture/job_files.hpp"
#include "pipeline/formats/capture/raw_search.hpp"
#include "pipeline/formats/capture/search.hpp"
#include "pipeline/formats/device_format.hpp"
#include "sinks/capture/kernel_details_sink.hpp"
#include "sinks/device/table_sinks.hpp"
#include "sinks/output/report_files.hpp"
#include "stages/capture/importers.hpp"
#include "stages/capture/producer.hpp"
#include "stages/device/reader.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;

std::string stem_of(const FoundCapture& found) {
  const std::string name = uncompressed_name(found.path).stem();
  if (name.starts_with("op_summary_slice_") && found.files.size() > 1 &&
      kind_of_file(found.files[1]) == FileKind::kernel_table)
    return "op_summary";
  return name.starts_with("msprof_slice_") ? "msprof" : name;
}

std::vector<fs::path> companions_of(const FoundCapture& found, const CaptureInfo& info) {
  std::vector<fs::path> companions = info.files;
  std::ranges::copy(found.packed, std::back_inserter(companions));
  for (const auto* files : {&found.files, &info.files}) {
    for (const fs::path& file : *files) {
      if (is_database_name(file)) std::ranges::copy(journals_of(file), std::back_inserter(companions));
    }
  }
  return companions;
}

std::vector<Input> find_capture_inputs(const fs::path& path) {
  std::vector<Input> inputs;
  std::error_code means_file;
  const bool is_folder = fs::is_directory(path, means_file);
  for (FoundCapture& found : find_captures(path)) {
    std::string stem = stem_of(found);
    if (is_folder) fall_back_on_raw_data(found);
    CaptureInfo info = read_capture_info(found.path);
    if (!info.rank && is_database_name(found.path)) info.rank = rank_in_database(found.path);
    std::ranges::move(info.warnings, std::back_inserter(found.warnings));
    inputs.push_back({.format = &format(),
                      .path = found.path,
                      .files = found.files,
                      .companions = companions_of(found, info),
                      .stem = std::move(stem),
                      .default_output = own_folder_in(found.home),
                      .rank = info.rank,
                      .warnings = std::move(found.warnings),
                      .is_found = is_folder,
                      .title = found.title});
  }
  return inputs;
}

// All that the profilers wrote. The rest of the folder may be the user's, or hold our reports.
void list_capture_files(const Input& input, const FileVisitor& visit) {
  const auto is_foreign = [](const fs::path& folder) {
    const std::string name = folder.filename();
    return !name.starts_with("PROF_") && !name.starts_with("device_") && name != "host" &&
           name != "FRAMEWORK" && std::ranges::count(export_folders, name) == 0;
  };
  walk_folders(read_capture_info(input.path).folder, [&](FolderListing& folder) {
    if (folder.depth == 0) {
      std::erase_if(folder.subfolders, is_foreign);
    } else {
      std::erase(folder.subfolders, own_folder_in(folder.path));
      std::ranges::for_each(folder.files, visit);
    }
  });
}

ProfileFile file_of_kind(const fs::path& path, FileKind kind) {
  using enum ProfileFile::Content;
  switch (kind) {
    case FileKind::kernel_table:
      return {path, tasks, make_table_importer};
    case FileKind::database:
      return {path, timeline,
              [](const ImportTarget& target) { return make_database_importer(target, open_database); }};
    case FileKind::memory_table:
      return {path, memory, make_memory_importer};
    default:
      return {path, timeline, make_json_importer};
  }
}

std::vector<ProfileFile> files_of(const Input& input, const ReportOptions& options) {
  std::vector<ProfileFile> files;
  files.reserve(input.files.size());
  // A pipe has no name to go by, and is only taken if it begins as a trace.
  for (const fs::path& file : input.files)
    files.push_back(file_of_kind(
        file, (file == "-" ? std::nullopt : kind_of_file(file)).value_or(FileKind::json_timeline)));
  if (!options.skips_timeline || files.empty()) return files;
  std::erase_if(files, [](const ProfileFile& file) { return file.content != ProfileFile::Content::tasks; });
  if (files.empty() && kind_of_file(input.files.front()) != FileKind::memory_table)
    throw ContentError("there is no kernel table, and --no-timeline leaves nothing to read",
                       "Leave that flag out.");
  return files;
}

std::unique_ptr<Reader> make_capture_reader(const ReadContext& context) {
  const ReportOptions& options = context.options;
  const CaptureInfo info =
      context.input.path == "-" ? CaptureInfo() : read_capture_info(context.input.path, context.input.rank);
  DeviceReadOptions read = device_read_options(context, ascend());
  const std::optional<ProfileFile> raw_data = raw_data_to_read(context.input, info.folder, options);
  read.files = raw_data ? std::vector{*raw_data} : files_of(context.input, options);
  read.facts = static_cast<const ProfileFacts&>(info);
  read.add_pauses = [&options, info](const ImportTarget& target, SpillArray<Span>& unplaced) {
    add_gc_spans(info, options.gc_threshold, options.filter, target, unplaced);
  };
  read.add_job_files = [&options, &budget = context.space.budget(), info](Recording& recording) {
    recording.device_work->setup = info.setup;
    // Raw data gives the traffic itself, and an export beside it would count that again.
    std::vector<JobFacts::Traffic> traffic = std::exchange(recording.device_work->job.traffic, {});
    add_job_files(info.folder, options.filter, budget, recording);
    if (!traffic.empty()) recording.device_work->job.traffic = std::move(traffic);
  };
  RecordingHandler handle = [context, files = read.files, is_export = !raw_data](Recording& recording) {
    if (is_export) {
      count_omissions(context.input, files, context.options.skips_timeline, recording);
      check_export(context.input, context.options, recording);
    }
    context.handle(recording);
  };
  return make_device_reader(std::move(read), context.space, std::move(handle));
}

// A report does not say whether kernels were alike, or whether the profile began with the program.
void amend_kernel_op(std::string_view event, OpTable::Entry& entry) {
  if (event == "GC" || event == driver_event) entry.is_ranked = false;
  const bool is_core = event.starts_with("AI_") || event.starts_with("MIX_") || event.ends_with("_SQE") ||
                       event == unknown_core;
  if (is_core || is_communication(event)) entry.may_warm_up = false;
}

}  // namespace

const Format& format() {
  static const Format description{.name = "kernels",
                                  .find = find_capture_inputs,
                                  .make_reader = make_capture_reader,
                                  .own_reporters = capture_reporters(),
                                  .basic_reporters = device_reporter_names(),
                                  .amend_reported_op = amend_kernel_op,
                                  .begins_stream = chrome_trace::begins_trace,
                                  .list_side_files = list_capture_files,
                                  .has_raw_data_instead = has_raw_data_instead,
                                  .shares_folder = true,
                                  .has_fixed_report_names = true};
  return description;
}

}  // namespace ada::capture
