#include "sinks/device/table_sinks.hpp"

#include <algorithm>
#include <array>

#include "sinks/device/model_sinks.hpp"
#include "sinks/tables/table_csv.hpp"
#include "stages/device/analysis.hpp"

namespace ada {
namespace {

// Writes the table of that key, if it is given one.
class NotesTableSink : public Sink {
 public:
  NotesTableSink() = default;
  NotesTableSink(const ReportContext& context, std::string_view key, const std::string& name)
      : notes_(&context.recording.notes), key_(key), file_(&context.files.open_vendor_named(name)) {}

  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {
    if (file_ == nullptr) return;
    for (const auto* tables : {&notes_->tables, &notes_->file_tables}) {
      const auto table = std::ranges::find(*tables, key_, &Table::key);
      if (table != tables->end()) write_csv(*table, [this](std::string_view text) { file_->write(text); });
    }
  }

 private:
  const Notes* notes_ = nullptr;
  std::string_view key_;
  StagedFile* file_ = nullptr;
};

std::unique_ptr<Sink> make_timeline_sink(const ReportContext& context, std::string_view reporter,
                                         std::string_view key) {
  const std::string name = std::string(key) + ".csv";
  if (context.recording.timeline) return std::make_unique<NotesTableSink>(context, key, name);
  if (std::ranges::count(context.options.reporters, reporter) > 0)
    context.warnings.push_back(name + " is not written, as it needs a timeline");
  return std::make_unique<NotesTableSink>();
}

std::unique_ptr<Sink> make_op_statistic_sink(const ReportContext& context) {
  const auto& analysis = context.recording.result<DeviceAnalysis>();
  const TaskIndex& index = analysis.index;
  const bool has_table = !analysis.options.files.empty() && !index.contents.is_from_timeline;
  if (index.contents.types || (index.groups.empty() && has_table))
    return std::make_unique<NotesTableSink>(context, "op_statistic", "op_statistic.csv");
  if (std::ranges::count(context.options.reporters, "op-statistic") > 0) {
    context.warnings.emplace_back(
        "op_statistic.csv is not written, as the profile has no op types; profile with "
        "profiler_level=Level1");
  }
  return std::make_unique<NotesTableSink>();
}

std::unique_ptr<Sink> make_step_time_sink(const ReportContext& context) {
  return std::make_unique<NotesTableSink>(context, "steps", "step_trace_time.csv");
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

std::unique_ptr<Sink> make_device_time_sink(const ReportContext& context) {
  return make_timeline_sink(context, "device-time", "device_time");
}

constexpr auto reporters_of_devices = std::to_array<Reporter>({
    {.name = "breakdown", .make = make_breakdown_sink},
    {.name = "stalls", .make = make_stalls_sink},
    {.name = "op-statistic", .make = make_op_statistic_sink},
    {.name = "step-time", .make = make_step_time_sink},
    {.name = "free-time", .make = make_free_time_sink},
    {.name = "syncs", .make = make_syncs_sink},
    {.name = "collectives", .make = make_collectives_sink},
    {.name = "host-ops", .make = make_host_ops_sink},
    {.name = "device-time", .make = make_device_time_sink},
    {.name = "iterations", .make = make_iterations_sink},
    {.name = "layer", .make = make_layer_sink},
    {.name = "efficiency", .make = make_efficiency_sink},
});

}  // namespace

std::unique_ptr<Sink> make_notes_table_sink(const ReportContext& context, std::string_view key) {
  if (key.empty()) return std::make_unique<NotesTableSink>();
  return std::make_unique<NotesTableSink>(context, key, std::string(key) + ".csv");
}

std::span<const Reporter> device_reporters() { return reporters_of_devices; }

std::span<const std::string_view> device_reporter_names() {
  static const auto names = [] {
    std::array<std::string_view, reporters_of_devices.size()> all;
    std::ranges::transform(reporters_of_devices, all.begin(), &Reporter::name);
    return all;
  }();
  return names;
}

}  // namespace ada
