#include "pipeline/formats/format.hpp"

#include <algorithm>
#include <array>

#include "grammars/capture/kernel_table.hpp"
#include "grammars/capture/trace_framing.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/capture/job_files.hpp"
#include "pipeline/formats/capture/search.hpp"
#include "pipeline/formats/capture/surroundings.hpp"
#include "sinks/capture/table_sinks.hpp"
#include "sinks/output/vendor_named_file.hpp"
#include "stages/capture/reader.hpp"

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

std::vector<Input> find_capture_inputs(const fs::path& path) {
  std::vector<Input> inputs;
  for (FoundCapture& found : find_captures(path)) {
    Surroundings around = read_surroundings(found.path);
    std::ranges::move(around.warnings, std::back_inserter(found.warnings));
    inputs.push_back({.format = &format(),
                      .path = found.path,
                      .files = found.files,
                      .companions = std::move(around.files),
                      .stem = stem_of(found),
                      .default_output = own_folder_in(found.home),
                      .rank = around.rank,
                      .warnings = std::move(found.warnings)});
  }
  return inputs;
}

Needs needs_of(const ReportOptions& options) {
  const std::vector<const Reporter*> reporters = choose_reporters(format(), options.reporters);
  const auto shows_rows = [](const Reporter* reporter) { return reporter->rows != Rows::none; };
  return {.names = options.filter.op || std::ranges::any_of(reporters, shows_rows),
          .shapes = reporters.size() != 1 || reporters.front()->name != "op-statistic",
          .arguments = std::ranges::any_of(reporters, &Reporter::needs_arguments),
          .links_and_counters = std::ranges::any_of(reporters, &Reporter::needs_links_and_counters)};
}

std::vector<CaptureFile> files_of(const Input& input, const ReportOptions& options) {
  if (std::error_code means_no; fs::is_directory(input.path, means_no)) {
    throw ContentError("this capture has no table or timeline, so it was never exported",
                       "On a machine with CANN, run torch_npu.profiler.profiler.analyse(DIR) or msprof "
                       "--export=on --output=DIR.");
  }
  std::vector<CaptureFile> files;
  files.reserve(input.files.size());
  // A pipe has no name to go by, and is only taken if it begins as a trace.
  for (const fs::path& file : input.files)
    files.push_back(
        {file, (file == "-" ? std::nullopt : kind_of_file(file)).value_or(FileKind::json_timeline)});
  if (!options.skips_timeline || files.empty()) return files;
  std::erase_if(files, [](const CaptureFile& file) { return file.kind != FileKind::kernel_table; });
  if (files.empty())
    throw ContentError("there is no kernel table, and --no-timeline leaves nothing to read",
                       "Leave that flag out.");
  return files;
}

std::unique_ptr<Reader> make_capture_reader(const ReadContext& context) {
  const ReportOptions& options = context.options;
  const Surroundings around =
      context.input.path == "-" ? Surroundings() : read_surroundings(context.input.path);
  const auto add_job = [&options, &budget = context.space.budget(), folder = around.folder](Dump& dump) {
    if (!folder.empty()) add_job_files(folder, options.filter, budget, dump);
  };
  return make_reader({.files = files_of(context.input, options),
                      .surroundings = around,
                      .own_folder = context.input.default_output,
                      .needs = needs_of(options),
                      .filter = options.filter,
                      .gc_threshold = options.gc_threshold,
                      .top = options.top,
                      .add_job_files = add_job},
                     context.space, context.handle);
}

// A report does not say whether kernels were alike, or whether the profile began with the program.
void amend_kernel_op(std::string_view event, OpTable::Entry& entry) {
  if (event == "GC") entry.is_ranked = false;
  const bool is_core = event.starts_with("AI_") || event.starts_with("MIX_") || event.ends_with("_SQE") ||
                       event == unknown_core;
  if (is_core || is_communication(event)) entry.may_warm_up = false;
}

}  // namespace

const Format& format() {
  static constexpr auto own = std::to_array<Reporter>({
      {.name = "op-statistic", .make = make_op_statistic_sink},
      {.name = "step-time", .make = make_step_time_sink},
      {.name = "free-time", .make = make_free_time_sink},
      {.name = "syncs", .make = make_syncs_sink},
      {.name = "collectives", .make = make_collectives_sink},
      {.name = "host-ops", .make = make_host_ops_sink},
  });
  static constexpr auto basic = std::to_array<std::string_view>(
      {"op-statistic", "step-time", "free-time", "syncs", "collectives", "host-ops"});
  static constexpr Format description{.name = "kernels",
                                      .find = find_capture_inputs,
                                      .make_reader = make_capture_reader,
                                      .own_reporters = own,
                                      .basic_reporters = basic,
                                      .amend_reported_op = amend_kernel_op,
                                      .begins_stream = begins_trace,
                                      .shares_folder = true,
                                      .has_fixed_report_names = true};
  return description;
}

}  // namespace ada::capture
