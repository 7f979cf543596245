#include "stages/settings/forecast.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ada::profiler {
namespace {

struct Requirement {
  bool is_met;
  std::string_view setting;
};

Expectation expect_if(std::string_view key, std::string_view title,
                      std::initializer_list<Requirement> needs) {
  std::vector<std::string_view> missing;
  for (const Requirement& need : needs) {
    if (!need.is_met) missing.push_back(need.setting);
  }
  return {key, title, missing.empty(),
          missing.empty() ? "" : fmt::format("needs {}", fmt::join(missing, ", and "))};
}

class Forecaster {
 public:
  explicit Forecaster(const Settings& settings) : origin_(settings.origin), values_(settings.effective) {}

  [[nodiscard]] std::vector<Expectation> all() const {
    const Requirement some_level{values_["profiler_level"] != "Level_none",
                                 "a profiler_level other than Level_none"};
    const Requirement text{holds(values_["export_type"], "text"), "text in export_type"};
    const Requirement threshold{!values_["gc_detect_threshold"].is_null(), "a gc_detect_threshold"};
    const Expectation kernels = expect_if("kernel_details", "kernel_details.csv", {npu(), text, some_level});
    const Requirement table{kernels.is_expected == true, "kernel_details.csv"};

    std::vector<Expectation> list{
        kernels,
        step_ids(table),
        expect_if("op_types", "  Type and core", {table, detail()}),
        shapes(table),
        utilisation(table),
        expect_if("op_statistic", "op_statistic.csv", {npu(), text, detail()}),
        expect_if("database", "database", {{holds(values_["export_type"], "db"), "db in export_type"}}),
        expect_if("gc_record", "torch.gc_record", {cpu(), threshold})};
    if (list.back().is_expected == true)
      list.back().note = "only if a garbage collection reaches the threshold";
    if (origin_ == Origin::config) list.insert(list.begin(), output_folder());
    return list;
  }

 private:
  [[nodiscard]] bool has_activity(const char* name) const {
    return !values_.contains("activities") || holds(values_["activities"], name);
  }
  [[nodiscard]] Requirement cpu() const { return {has_activity("CPU"), "CPU in activities"}; }
  [[nodiscard]] Requirement npu() const { return {has_activity("NPU"), "NPU in activities"}; }
  [[nodiscard]] Requirement detail() const {
    const Json& level = values_["profiler_level"];
    return {level == "Level1" || level == "Level2", "profiler_level Level1 or Level2"};
  }
  [[nodiscard]] Requirement metric() const {
    return {values_["aic_metrics"] != "AiCoreNone", "aic_metrics, such as PipeUtilization"};
  }

  [[nodiscard]] Expectation output_folder() const {
    Expectation folder =
        expect_if("output_folder", "ASCEND_PROFILER_OUTPUT", {{values_["analyse"].get<bool>(), "analyse"}});
    if (folder.is_expected == false) folder.note += ". Otherwise its files appear when you analyse the data";
    return folder;
  }

  [[nodiscard]] Expectation step_ids(Requirement table) const {
    const bool lacks_schedule = values_.contains("schedule") && values_["schedule"].empty();
    Expectation column = expect_if("step_id", "  Step Id", {table, cpu(), {!lacks_schedule, "a schedule"}});
    if (column.is_expected == true && origin_ != Origin::config && !values_.contains("schedule")) {
      column.is_expected.reset();
      column.note = "only if the program has a schedule and calls step()";
    }
    return column;
  }

  [[nodiscard]] Expectation shapes(Requirement table) const {
    Expectation columns = expect_if("shapes", "  shapes", {table, detail()});
    if (columns.is_expected == true && !metric().is_met)
      columns.note = "releases before late March 2026 also need aic_metrics";
    if (table.is_met && !detail().is_met && values_.value("record_shapes", false))
      columns.note += ". record_shapes alone is enough only from August 2026, with a CANN that supports it";
    return columns;
  }

  [[nodiscard]] Expectation utilisation(Requirement table) const {
    Expectation columns = expect_if("utilisation", "  utilisation", {table, detail(), metric()});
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
