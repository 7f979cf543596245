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

}  // namespace

std::unique_ptr<Sink> make_iterations_sink(const ReportContext& context) {
  const auto& model = context.dump.device_work->structure;
  return model_sink(context, "iterations", model && model->iterations.size() > 0,
                    "no whole iteration was found; try --iteration-at");
}

std::unique_ptr<Sink> make_layer_sink(const ReportContext& context) {
  const auto& model = context.dump.device_work->structure;
  return model_sink(context, "layer", model && !model->layer.empty(), "no transformer's layers were found");
}

std::unique_ptr<Sink> make_efficiency_sink(const ReportContext& context) {
  const auto& model = context.dump.device_work->structure;
  return model_sink(context, "efficiency", model && model->has_shapes,
                    "the profile has no shapes of kernels");
}

}  // namespace ada
