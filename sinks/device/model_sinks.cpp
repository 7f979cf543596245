#include "sinks/device/model_sinks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sinks/device/table_sinks.hpp"
#include "stages/structure/structure.hpp"

namespace ada {
namespace {

// The reporter, its table and its file have one name.
std::unique_ptr<Sink> model_sink(const ReportContext& context, std::string_view name, bool has_rows,
                                 std::string_view lack) {
  if (!has_rows && std::ranges::count(context.options.reporters, name) > 0)
    context.warnings.push_back(fmt::format("{}.csv is not written, as {}", name, lack));
  return make_notes_table_sink(context, has_rows ? name : "");
}

// Whether these tables have a row is known only once the time is booked.
class BookedTableSink : public Sink {
 public:
  BookedTableSink(const ReportContext& context, std::string_view key) : context_(context), key_(key) {}

  void finish(const Profile& profile, const Ranking& ranking) override {
    const std::vector<Table>& tables = context_.recording.notes.tables;
    const auto table = std::ranges::find(tables, key_, &Table::key);
    if (table == tables.end() || table->rows.empty()) return;
    make_notes_table_sink(context_, key_)->finish(profile, ranking);
  }

 private:
  const ReportContext& context_;
  std::string_view key_;
};

}  // namespace

std::unique_ptr<Sink> make_breakdown_sink(const ReportContext& context) {
  return std::make_unique<BookedTableSink>(context, "breakdown");
}

std::unique_ptr<Sink> make_stalls_sink(const ReportContext& context) {
  return std::make_unique<BookedTableSink>(context, "stalls");
}

std::unique_ptr<Sink> make_iterations_sink(const ReportContext& context) {
  const auto& model = context.recording.device_work->structure;
  return model_sink(context, "iterations", model && model->iterations.size() > 0,
                    "no whole iteration was found; try --iteration-at");
}

std::unique_ptr<Sink> make_layer_sink(const ReportContext& context) {
  const auto& model = context.recording.device_work->structure;
  // The median layer is known only once the time is booked.
  if (model && model->layers) return std::make_unique<BookedTableSink>(context, "layer");
  return model_sink(context, "layer", false, "no transformer's layers were found");
}

std::unique_ptr<Sink> make_efficiency_sink(const ReportContext& context) {
  const auto& model = context.recording.device_work->structure;
  return model_sink(context, "efficiency", model && model->has_shapes,
                    "the profile has no shapes of kernels");
}

}  // namespace ada
