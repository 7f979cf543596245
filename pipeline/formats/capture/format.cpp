#include "pipeline/formats/format.hpp"

#include <algorithm>
#include <array>

#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/capture/job_files.hpp"
#include "pipeline/formats/capture/search.hpp"
#include "pipeline/formats/capture/surroundings.hpp"
#include "sinks/capture/table_sinks.hpp"
#include "sinks/output/vendor_named_file.hpp"
#include "stages/capture/reader.hpp"

namespace ada {
namespace {

std::vector<Input> find_kernel_inputs(const std::filesystem::path& path) {
  std::vector<Input> inputs;
  for (capture::FoundTable& table : capture::find_tables(path)) {
    const std::filesystem::path& first = table.files.front();
    capture::Surroundings capture = capture::read_surroundings(first);
    std::ranges::move(capture.warnings, std::back_inserter(table.warnings));
    inputs.push_back({.format = &capture::format(),
                      .path = first,
                      .files = table.files,
                      .stem = table.files.size() > 1 ? "op_summary" : uncompressed_name(first).stem(),
                      .default_output = own_folder_in(table.home),
                      .rank = capture.rank,
                      .warnings = std::move(table.warnings)});
  }
  return inputs;
}

capture::Needs needs_of(const ReportOptions& options) {
  const std::vector<const Reporter*> reporters = choose_reporters(capture::format(), options.reporters);
  const auto shows_rows = [](const Reporter* reporter) { return reporter->rows != Rows::none; };
  return {.names = options.filter.op || std::ranges::any_of(reporters, shows_rows),
          .shapes = reporters.size() != 1 || reporters.front()->name != "op-statistic",
          .arguments = std::ranges::any_of(reporters, &Reporter::needs_arguments),
          .links_and_counters = std::ranges::any_of(reporters, &Reporter::needs_links_and_counters)};
}

std::unique_ptr<Reader> make_kernel_reader(const ReadContext& context) {
  std::vector<capture::CaptureFile> files;
  for (const auto& file : context.input.files) files.push_back({file, capture::FileKind::kernel_table});
  const capture::Surroundings surroundings = capture::read_surroundings(context.input.path);
  const auto add_job_files = [&context_options = context.options, &budget = context.space.budget(),
                              folder = surroundings.folder](Dump& dump) {
    capture::add_job_files(folder, context_options.filter, budget, dump);
  };
  return capture::make_reader({.files = files,
                               .surroundings = surroundings,
                               .own_folder = context.input.default_output,
                               .needs = needs_of(context.options),
                               .filter = context.options.filter,
                               .gc_threshold = context.options.gc_threshold,
                               .top = context.options.top,
                               .add_job_files = add_job_files},
                              context.space, context.handle);
}

}  // namespace

const Format& capture::format() {
  static constexpr auto own = std::to_array<Reporter>({
      {.name = "op-statistic", .make = capture::make_op_statistic_sink},
      {.name = "step-time", .make = capture::make_step_time_sink},
  });
  static constexpr auto basic = std::to_array<std::string_view>({"op-statistic", "step-time"});
  static constexpr Format description{.name = "kernels",
                                      .find = find_kernel_inputs,
                                      .make_reader = make_kernel_reader,
                                      .own_reporters = own,
                                      .basic_reporters = basic,
                                      .shares_folder = true,
                                      .has_fixed_report_names = true};
  return description;
}

}  // namespace ada
