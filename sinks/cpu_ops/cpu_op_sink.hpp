#pragma once

#include <fmt/core.h>

#include "core/text/text.hpp"
#include "sinks/output/sink.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/cpu_ops/totals.hpp"

namespace ada::cpu_op {

// The two tables that MindSpore writes, with its names, columns and digits.
inline std::unique_ptr<Sink> make_sink(const ReportContext& context) {
  const auto& details = context.recording.result<Details>();
  StagedFile& operators =
      context.files.open_vendor_named(fmt::format("cpu_op_detail_info_{}.csv", details.id));
  StagedFile& types = context.files.open_vendor_named(fmt::format("cpu_op_type_info_{}.csv", details.id));
  return std::make_unique<FinalSink>([&](const Profile& /*profile*/) {
    const CsvStyle style{.number_text = [](double number) { return fmt::format("{:.9g}", number); },
                         .line_end = "\n"};
    write_csv(details.totals.operator_table(), operators, style);
    write_csv(details.totals.type_table(), types, style);
  });
}

}  // namespace ada::cpu_op
