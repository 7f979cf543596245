#include "stages/settings/forecast.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ada::profiler {
namespace {

struct Need {
  bool is_met;
  std::string_view setting;
};

Expectation needing(std::string_view key, std::string_view title, std::initializer_list<Need> needs) {
  std::vector<std::string_view> missing;
  for (const Need& need : needs) {
    if (!need.is_met) missing.push_back(need.setting);
  }
  return {key, title, missing.empty(),
          missing.empty() ? "" : fmt::format("needs {}", fmt::join(missing, ", and "))};
}

class Forecaster {
 public:
  explicit Forecaster(const Settings& settings) : origin_(settings.origin), values_(settings.effective) {}

  [[nodiscard]] std::vector<Expectation> all() const {
    const Need some_level{values_["profiler_level"] != "Level_none",
                          "a profiler_level other than Level_none"};
    const Need text{holds(values_["export_type"], "text"), "text in export_type"};
    const Need threshold{!values_["gc_detect_threshold"].is_null(), "a gc_detect_threshold"};
    const Expectation kernels = needing("kernel_details", "kernel_details.csv", {npu(), text, some_level});
    const Need table{kernels.is_expected == true, "kernel_details.csv"};

    std::vector<Expectation> list{
        kernels,
        step_ids(table),
        needing("op_types", "  Type and core", {table, detail()}),
        shapes(table),
        utilisation(table),
        needing("op_statistic", "op_statistic.csv", {npu(), text, detail()}),
        needing("database", "database", {{holds(values_["export_type"], "db"), "db in export_type"}}),
        needing("gc_record", "torch.gc_record", {cpu(), threshold})};
    if (list.back().is_expected == true) list.back().note = "if a collection lasts as long as the threshold";
    if (origin_ == Origin::config) list.insert(list.begin(), output_folder());
    return list;
  }

 private:
  [[nodiscard]] bool has_activity(const char* name) const {
    return !values_.contains("activities") || holds(values_["activities"], name);
  }
  [[nodiscard]] Need cpu() const { return {has_activity("CPU"), "CPU in activities"}; }
  [[nodiscard]] Need npu() const { return {has_activity("NPU"), "NPU in activities"}; }
  [[nodiscard]] Need detail() const {
    const Json& level = values_["profiler_level"];
    return {level == "Level1" || level == "Level2", "profiler_level Level1 or Level2"};
  }
  [[nodiscard]] Need metric() const {
    return {values_["aic_metrics"] != "AiCoreNone", "aic_metrics, such as PipeUtilization"};
  }

  [[nodiscard]] Expectation output_folder() const {
    Expectation folder =
        needing("output_folder", "ASCEND_PROFILER_OUTPUT", {{values_["analyse"].get<bool>(), "analyse"}});
    if (folder.is_expected == false) folder.note += "; its files appear once the data is analysed";
    return folder;
  }

  [[nodiscard]] Expectation step_ids(Need table) const {
    const bool lacks_schedule = values_.contains("schedule") && values_["schedule"].empty();
    Expectation column = needing("step_id", "  Step Id", {table, cpu(), {!lacks_schedule, "a schedule"}});
    if (column.is_expected == true && origin_ != Origin::config && !values_.contains("schedule")) {
      column.is_expected.reset();
      column.note = "only when stepping with a schedule";
    }
    return column;
  }

  [[nodiscard]] Expectation shapes(Need table) const {
    Expectation columns = needing("shapes", "  shapes", {table, detail()});
    if (columns.is_expected == true && !metric().is_met)
      columns.note = "but releases before late March 2026 need aic_metrics too";
    if (table.is_met && !detail().is_met && values_.value("record_shapes", false))
      columns.note += "; record_shapes suffices only from August 2026, with a CANN that supports it";
    return columns;
  }

  [[nodiscard]] Expectation utilisation(Need table) const {
    Expectation columns = needing("utilisation", "  utilisation", {table, detail(), metric()});
    if (columns.is_expected == true) columns.note = find_metric(values_["aic_metrics"])->columns;
    return columns;
  }

  Origin origin_;
  const Json& values_;
};

}  // namespace

std::vector<Expectation> forecast(const Settings& settings) {
  return settings.origin == Origin::mindspore ? std::vector<Expectation>() : Forecaster(settings).all();
}

}  // namespace ada::profiler
