#include "sinks/cpu_ops/cpu_op_sink.hpp"

#include <fmt/core.h>

#include "core/text/text.hpp"
#include "grammars/cpu_ops/calls.hpp"
#include "sinks/output/vendor_named_file.hpp"
#include "stages/cpu_ops/totals.hpp"

namespace ada {
namespace {

using cpu_op::Total;

class CpuOpSink : public Sink {
 public:
  CpuOpSink(ReportFiles& files, const cpu_op::Details& details)
      : totals_(details.totals),
        operators_(files, fmt::format("cpu_op_detail_info_{}.csv", details.id), details.own_folder),
        types_(files, fmt::format("cpu_op_type_info_{}.csv", details.id), details.own_folder) {}

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    operators_.write(
        "op_side,op_type,op_name,full_op_name,op_occurrences,op_total_time(ms),op_avg_time(ms),"
        "total_proportion,subgraph,pid\n");
    for (const Total& op : totals_.operators) {
      operators_.write(fmt::format("Host,{},{},{},{},{},Default,\n", csv_cell(cpu_op::type_name(op.name)),
                                   csv_cell(cpu_op::short_name(op.name)), csv_cell(op.name), op.runs,
                                   times(op)));
    }
    operators_.finish();

    types_.write(
        "op_type,type_occurrences,execution_frequency(per-step),total_compute_time,avg_time(ms),percent\n");
    for (const Total& type : totals_.types) {
      const std::int64_t per_step = type.runs == 0 ? 0 : type.runs / type.most_runs;
      types_.write(fmt::format("{},{},{},{}\n", csv_cell(type.name), type.runs, per_step, times(type)));
    }
    types_.finish();
  }

 private:
  [[nodiscard]] std::string times(const Total& total) const {
    return fmt::format("{:.9g},{:.9g},{:.9g}", total.milliseconds, total.average(), totals_.share(total));
  }

  const cpu_op::Totals& totals_;
  VendorNamedFile operators_;
  VendorNamedFile types_;
};

}  // namespace

std::unique_ptr<Sink> make_cpu_op_sink(const ReportContext& context) {
  return std::make_unique<CpuOpSink>(context.files, context.dump.result<cpu_op::Details>());
}

}  // namespace ada
