#include "sinks/batch/diff_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "sinks/html/diff_page.hpp"
#include "sinks/tables/json_views.hpp"

namespace ada {
namespace {

constexpr std::size_t changes_at_once = 1000;

template <class Value>
Json value_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json gate_json(const Diff& diff) {
  std::string_view basis =
      diff.steps ? StepChange::basis_names[static_cast<std::size_t>(diff.steps->basis)] : "total";
  if (diff.measure == Measure::computing && basis == "host") basis = "device";
  const std::optional<Diff::Outcome> outcome = diff.outcome();
  return {{"measure", measure_names[static_cast<std::size_t>(diff.measure)]},
          {"basis", basis},
          {"kind", basis == "iteration" && diff.steps ? Json(diff.steps->kind) : Json()},
          {"before_us", to_micros(diff.before)},
          {"after_us", to_micros(diff.after)},
          {"growth", value_or_null(diff.growth())},
          {"limit", value_or_null(diff.limit)},
          {"outcome", outcome ? Json(Diff::outcome_names[static_cast<std::size_t>(*outcome)]) : Json()},
          {"reason", diff.obstacle ? Json(diff.obstacle->reason) : Json()}};
}

Json spreads_json(const StepChange::Spreads* spreads) {
  if (spreads == nullptr || !spreads->has_several()) return nullptr;
  const auto side = [](const StepSpread& spread) {
    return Json{
        {"steps", spread.steps}, {"low_us", to_micros(spread.low)}, {"high_us", to_micros(spread.high)}};
  };
  return {{"before", side(spreads->before)},
          {"after", side(spreads->after)},
          {"holds_change", spreads->holds_change()}};
}

Json named_change_json(const char* key, const Change& change) {
  return {{key, change.name},
          {"before_us", to_micros(change.before.time)},
          {"after_us", to_micros(change.after.time)},
          {"change_us", to_micros(change.delta())}};
}

void add_step_change(const StepChange& steps, Json& data) {
  for (const StepChange::Component& component : steps.components) {
    Json& details = data["parts"].emplace_back(named_change_json("part", component))["details"] =
        Json::array();
    for (const Change& detail :
         std::span(component.details).first(std::min(component.details.size(), changes_at_once)))
      details.push_back(named_change_json("name", detail));
  }
}

// All but `changes`.
Json diff_summary_json(const Diff& diff) {
  Json data = json_of(Comparison{.busy_before = diff.ops.busy_before, .busy_after = diff.ops.busy_after});
  data.erase("changes");
  data.update({{"verdict", diff.verdict()},
               {"gate", gate_json(diff)},
               {"spread", spreads_json(diff.spreads())},
               {"parts", Json::array()},
               {"ranks", json_of(diff.ranks_table(), ~std::size_t{0})},
               {"remarks", diff.remarks()},
               {"shapes_differ", diff.shapes_differ},
               {"devices", diff.device_before.empty()
                               ? Json()
                               : Json{{"before", diff.device_before}, {"after", diff.device_after}}},
               {"by_op", Json::array()},
               {"by_module", Json::array()},
               {"by_family", Json::array()},
               {"warnings", diff.warnings},
               {"change_count", diff.ops.changes.size()}});
  if (diff.steps) add_step_change(*diff.steps, data);
  for (const Table& table : diff.tables()) data[table.key] = json_of(table, changes_at_once);
  return data;
}

Json some_changes_json(const Diff& diff, std::size_t first) {
  const auto rest = std::span(diff.ops.changes).subspan(first);
  const auto some = rest.first(std::min(rest.size(), changes_at_once));
  return json_of(Comparison{.changes = {some.begin(), some.end()}})["changes"];
}

}  // namespace

void write_diff_json(const Diff& diff, const std::function<void(std::string_view)>& write) {
  std::string summary = json_text(diff_summary_json(diff));
  summary.back() = ',';
  write(summary + R"("changes":[)");
  for (std::size_t first = 0; first < diff.ops.changes.size(); first += changes_at_once) {
    const std::string list = json_text(some_changes_json(diff, first));
    if (first > 0) write(",");
    write(std::string_view(list).substr(1, list.size() - 2));
  }
  write("]}\n");
}

std::string diff_report(std::string_view title, const Diff& diff) {
  Json data = diff_summary_json(diff);
  data["changes"] = some_changes_json(diff, 0);
  return diff_page(title, data, diff.tables());
}

}  // namespace ada
