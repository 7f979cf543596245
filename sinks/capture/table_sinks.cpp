#include "sinks/capture/table_sinks.hpp"

#include <algorithm>

#include "sinks/output/vendor_named_file.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/capture/analysis.hpp"

namespace ada::capture {
namespace {

// Writes the table of that key, if it is given one. It opens the file at once, so that a refusal to replace
// a vendor's file comes before the long work.
class TableSink : public Sink {
 public:
  TableSink() = default;
  TableSink(const ReportContext& context, std::string_view key, const std::string& name)
      : notes_(&context.dump.notes),
        key_(key),
        file_(std::in_place, context.files, name, context.dump.result<CaptureAnalysis>().options.own_folder) {
  }

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    if (!file_) return;
    for (const auto* tables : {&notes_->tables, &notes_->file_tables}) {
      const auto table = std::ranges::find(*tables, key_, &Table::key);
      if (table != tables->end()) write_csv(*table, [this](std::string_view text) { file_->write(text); });
    }
    file_->finish();
  }

 private:
  const Notes* notes_ = nullptr;
  std::string_view key_;
  std::optional<VendorNamedFile> file_;
};

std::unique_ptr<Sink> make_timeline_sink(const ReportContext& context, std::string_view reporter,
                                         std::string_view key) {
  const std::string name = std::string(key) + ".csv";
  if (context.dump.timeline) return std::make_unique<TableSink>(context, key, name);
  if (std::ranges::count(context.options.reporters, reporter) > 0)
    context.warnings.push_back(name + " is not written, as it needs a timeline");
  return std::make_unique<TableSink>();
}

}  // namespace

std::unique_ptr<Sink> make_op_statistic_sink(const ReportContext& context) {
  const auto& capture = context.dump.result<CaptureAnalysis>();
  const Index& index = capture.index;
  const bool has_table = !capture.options.files.empty() && !index.contents.is_from_timeline;
  if (index.contents.types || (index.groups.empty() && has_table))
    return std::make_unique<TableSink>(context, "op_statistic", "op_statistic.csv");
  if (std::ranges::count(context.options.reporters, "op-statistic") > 0) {
    context.warnings.emplace_back(
        "op_statistic.csv is not written, as the table has no op types; profile with profiler_level=Level1");
  }
  return std::make_unique<TableSink>();
}

std::unique_ptr<Sink> make_step_time_sink(const ReportContext& context) {
  return std::make_unique<TableSink>(context, "steps", "step_trace_time.csv");
}

std::unique_ptr<Sink> make_free_time_sink(const ReportContext& context) {
  return make_timeline_sink(context, "free-time", "free_time");
}

std::unique_ptr<Sink> make_syncs_sink(const ReportContext& context) {
  return make_timeline_sink(context, "syncs", "syncs");
}

std::unique_ptr<Sink> make_collectives_sink(const ReportContext& context) {
  return make_timeline_sink(context, "collectives", "collectives");
}

std::unique_ptr<Sink> make_host_ops_sink(const ReportContext& context) {
  return make_timeline_sink(context, "host-ops", "host_ops");
}

}  // namespace ada::capture
