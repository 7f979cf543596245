#include "pipeline/formats/format.hpp"

#include <algorithm>
#include <array>

#include "pipeline/discovery/paths.hpp"
#include "pipeline/formats/capture/search.hpp"
#include "pipeline/formats/capture/surroundings.hpp"
#include "sinks/capture/kernel_sinks.hpp"
#include "sinks/output/vendor_named_file.hpp"
#include "stages/capture/reader.hpp"

namespace ada {
namespace {

std::vector<Input> find_kernel_inputs(const std::filesystem::path& path) {
  std::vector<Input> inputs;
  for (capture::FoundTable& table : capture::find_tables(path)) {
    const std::filesystem::path& first = table.files.front();
    capture::Capture capture = capture::read_capture(first);
    std::ranges::move(capture.warnings, std::back_inserter(table.warnings));
    inputs.push_back({.format = &kernel_format(),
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
  const std::vector<const Reporter*> reporters = choose_reporters(kernel_format(), options.reporters);
  const auto shows_rows = [](const Reporter* reporter) { return reporter->rows != Rows::none; };
  return {.names = options.filter.op || std::ranges::any_of(reporters, shows_rows),
          .shapes = reporters.size() != 1 || reporters.front()->name != "op-statistic"};
}

std::unique_ptr<Reader> make_kernel_reader(const ReadContext& context) {
  return capture::make_reader({.capture = capture::read_capture(context.input.files.front()),
                               .own_folder = context.input.default_output,
                               .needs = needs_of(context.options),
                               .filter = context.options.filter,
                               .gc_threshold = context.options.gc_threshold,
                               .top = context.options.top},
                              context.space, context.handle);
}

}  // namespace

const Format& kernel_format() {
  static constexpr auto own = std::to_array<Reporter>({
      {.name = "op-statistic", .make = capture::make_op_statistic_sink},
      {.name = "step-time", .make = capture::make_step_time_sink},
  });
  static constexpr auto basic = std::to_array<std::string_view>({"op-statistic", "step-time"});
  static constexpr Format format{.name = "kernels",
                                 .find = find_kernel_inputs,
                                 .make_reader = make_kernel_reader,
                                 .own_reporters = own,
                                 .basic_reporters = basic};
  return format;
}

}  // namespace ada
