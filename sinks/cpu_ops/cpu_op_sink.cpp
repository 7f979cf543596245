#include "sinks/cpu_ops/cpu_op_sink.hpp"

#include <fmt/core.h>

#include "core/text/text.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/cpu_ops/totals.hpp"

namespace ada {
namespace {

void write_as_mindspore(const Table& table, StagedFile& file) {
  const CsvStyle style{.time_text = micros_text,
                       .number_text = [](double number) { return fmt::format("{:.9g}", number); },
                       .line_end = "\n"};
  write_csv(table, [&](std::string_view text) { file.write(text); }, style);
}

class CpuOpSink : public Sink {
 public:
  CpuOpSink(ReportFiles& files, const cpu_op::Details& details)
      : totals_(details.totals),
        operators_(files.open_vendor_named(fmt::format("cpu_op_detail_info_{}.csv", details.id))),
        types_(files.open_vendor_named(fmt::format("cpu_op_type_info_{}.csv", details.id))) {}

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    write_as_mindspore(totals_.operator_table(), operators_);
    write_as_mindspore(totals_.type_table(), types_);
  }

 private:
  const cpu_op::Totals& totals_;
  StagedFile& operators_;
  StagedFile& types_;
};

}  // namespace

std::unique_ptr<Sink> make_cpu_op_sink(const ReportContext& context) {
  return std::make_unique<CpuOpSink>(context.files, context.recording.result<cpu_op::Details>());
}

}  // namespace ada
