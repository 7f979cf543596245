#include "sinks/device/table_sinks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sinks/tables/table_csv.hpp"
#include "stages/device/analysis.hpp"

namespace ada {
namespace {

using Context = const ReportContext&;

std::string csv_name(std::string_view key) { return fmt::format("{}.csv", key); }

// Null if the analysis made none.
const Table* table_with_key(Context context, std::string_view key) {
  for (const auto* tables : {&context.recording.notes.tables, &context.recording.notes.file_tables}) {
    if (const auto table = std::ranges::find(*tables, key, &Table::key); table != tables->end())
      return &*table;
  }
  return nullptr;
}

std::unique_ptr<Sink> table_sink(Context context, std::string_view key, const std::string& name) {
  StagedFile& file = context.files.open_vendor_named(name);
  return std::make_unique<FinalSink>([&context, key, &file](const Profile& /*profile*/) {
    if (const Table* table = table_with_key(context, key)) write_csv(*table, file);
  });
}

// The reporter has the name of the table, with hyphens for underscores.
void warn_unwritten(Context context, std::string_view key, std::string_view reason) {
  std::string reporter(key);
  std::ranges::replace(reporter, '_', '-');
  context.warn_if_named(reporter, fmt::format("{} is not written, because {}", csv_name(key), reason));
}

std::unique_ptr<Sink> table_sink_if(Context context, std::string_view key, bool has_data,
                                    std::string_view reason) {
  if (has_data) return table_sink(context, key, csv_name(key));
  warn_unwritten(context, key, reason);
  return std::make_unique<FinalSink>();
}

// For a table that may turn out to be empty during the analysis.
std::unique_ptr<Sink> table_sink_unless_empty(Context context, std::string_view key,
                                              std::string_view reason = "") {
  return std::make_unique<FinalSink>([&context, key, reason](const Profile& /*profile*/) {
    if (const Table* table = table_with_key(context, key); table != nullptr && !table->rows.empty()) {
      write_csv(*table, context.files.open_vendor_named(csv_name(key)));
    } else if (!reason.empty()) {
      warn_unwritten(context, key, reason);
    }
  });
}

std::unique_ptr<Sink> timeline_table_sink(Context context, std::string_view key) {
  return table_sink_if(context, key, context.recording.timeline != nullptr, "it needs a timeline");
}

std::unique_ptr<Sink> op_statistic_sink(Context context) {
  const auto& analysis = context.recording.result<DeviceAnalysis>();
  const TaskIndex& index = analysis.index;
  const bool has_table = !analysis.options.files.empty() && !index.contents.is_from_timeline;
  return table_sink_if(context, "op_statistic", index.contents.types || (index.groups.empty() && has_table),
                       "the profile has no op types. Profile with profiler_level=Level1");
}

std::unique_ptr<Sink> iterations_sink(Context context) {
  const std::string_view reason = "no whole iteration was found. Try --iteration-at";
  // The profiler's totals have steps, but no kernels to find iterations in.
  if (!context.recording.device_work->structure) return table_sink_if(context, "iterations", false, reason);
  return table_sink_unless_empty(context, "iterations", reason);
}

std::unique_ptr<Sink> layer_sink(Context context) {
  return table_sink_unless_empty(context, "layer", "no transformer layers were found");
}

std::unique_ptr<Sink> efficiency_sink(Context context) {
  const auto& model = context.recording.device_work->structure;
  return table_sink_if(context, "efficiency", model && model->has_shapes,
                       "the profile has no shapes of kernels");
}

constexpr auto reporters_of_devices = std::to_array<Reporter>({
    {"breakdown", [](Context context) { return table_sink_unless_empty(context, "breakdown"); }},
    {"stalls", [](Context context) { return table_sink_unless_empty(context, "stalls"); }},
    {"op-statistic", op_statistic_sink},
    {"step-time", [](Context context) { return table_sink(context, "steps", "step_trace_time.csv"); }},
    {"free-time", [](Context context) { return timeline_table_sink(context, "free_time"); }},
    {"syncs", [](Context context) { return timeline_table_sink(context, "syncs"); }},
    {"collectives", [](Context context) { return timeline_table_sink(context, "collectives"); }},
    {"host-ops", [](Context context) { return timeline_table_sink(context, "host_ops"); }},
    {"device-time", [](Context context) { return timeline_table_sink(context, "device_time"); }},
    {"iterations", iterations_sink},
    {"layer", layer_sink},
    {"efficiency", efficiency_sink},
});

}  // namespace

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
