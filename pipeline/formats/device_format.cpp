#include "pipeline/formats/device_format.hpp"

#include <algorithm>

namespace ada {
namespace {

ReadDetails details_for(const Format& format, const ReportOptions& options) {
  const std::vector<const Reporter*> reporters = choose_reporters(format, options.reporters);
  const auto shows_rows = [](const Reporter* reporter) { return reporter->rows != Rows::none; };
  return {.names = options.filter.op || options.iteration_at || std::ranges::any_of(reporters, shows_rows),
          .shapes = reporters.size() != 1 || reporters.front()->name != "op-statistic",
          .arguments = std::ranges::any_of(reporters, &Reporter::needs_arguments),
          .links_and_counters = std::ranges::any_of(reporters, &Reporter::needs_links_and_counters),
          .task_labels = std::ranges::any_of(reporters, &Reporter::needs_task_labels),
          .vendor_table = std::ranges::any_of(reporters, &Reporter::needs_vendor_table)};
}

}  // namespace

DeviceReadOptions device_read_options(const ReadContext& context, const Producer& producer) {
  const ReportOptions& options = context.options;
  return {.producer = &producer,
          .details = details_for(*context.input.format, options),
          .filter = options.filter,
          .top = options.top,
          .iteration_at = options.iteration_at,
          .peak_tflops = options.peak_tflops};
}

}  // namespace ada
