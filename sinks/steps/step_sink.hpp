#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text/text.hpp"
#include "sinks/output/sink.hpp"
#include "stages/steps/details.hpp"

namespace ada::step {

// Writes the step table of a raw trace, exactly as MindInsight does.
inline std::unique_ptr<Sink> make_sink(const ReportContext& context) {
  const auto& details = context.recording.result<Details>();
  if (!details.origin.is_raw) {
    if (context.options.step_layout != 'a' || std::ranges::count(context.options.reporters, "step-trace") > 0)
      context.warnings.emplace_back("no step table is written. That needs the raw training_trace files");
    return std::make_unique<FinalSink>();
  }
  const std::string name = fmt::format("step_trace_raw_{}_detail_time.csv", details.origin.device);
  if (!context.filter.keeps_all())
    context.warnings.push_back(fmt::format("filters do not apply to {}. It has every step", name));
  StagedFile& file = context.files.open_vendor_named(name);
  return std::make_unique<FinalSink>([&file, &table = *details.table](const Profile& /*profile*/) {
    std::vector<std::string> header;
    std::ranges::transform(table.columns().names, std::back_inserter(header), csv_cell);
    file.write(fmt::format("{}\r\n", fmt::join(header, ",")));
    for (std::int64_t number = 1; number <= table.size(); ++number)
      file.write(fmt::format("{}\r\n", fmt::join(table.row(number), ",")));
    const Cells average = table.row(0);
    file.write(fmt::format("{},{}\r\n", table.size() == 1 ? '0' : '-',
                           fmt::join(std::span(average).subspan(1), ",")));
  });
}

}  // namespace ada::step
