#include "sinks/batch/diff_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <span>

#include "sinks/tables/json_values.hpp"

namespace ada {
namespace {

constexpr std::size_t changes_at_once = 1000;

Json growth_json(BeforeAfter time) {
  return {{"before_us", to_micros(time.before)},
          {"after_us", to_micros(time.after)},
          {"growth", value_or_null(time.growth())}};
}

std::string_view basis_of(const Diff& diff) {
  if (!diff.iterations) return "total";
  if (diff.iterations->kind == whole_run) return "wall";
  return diff.iterations->has_steps && diff.iterations->kind == IterationKind::unknown ? "device"
                                                                                       : "iteration";
}

Json gate_json(const Diff& diff) {
  const std::optional<Diff::Outcome> outcome = diff.outcome();
  Json gate{{"measure", measure_names[static_cast<std::size_t>(diff.measure)]},
            {"basis", basis_of(diff)},
            {"kind", nullptr}};
  if (diff.iterations && basis_of(diff) == "iteration")
    gate["kind"] = diff.iterations->kind == IterationKind::unknown ? "" : name_of(diff.iterations->kind);
  gate.update(growth_json(diff.judged));
  gate.update(
      {{"mean", diff.iterations && diff.iterations->mean ? growth_json(*diff.iterations->mean) : Json()},
       {"limit", value_or_null(diff.limit)},
       {"outcome", outcome ? Json(Diff::outcome_names[static_cast<std::size_t>(*outcome)]) : Json()},
       {"reason", diff.obstacle ? Json(diff.obstacle->reason) : Json()}});
  return gate;
}

Json changes_json(const std::vector<Change>& changes) {
  return json_of(changes_table("", "", changes, "", ""), changes_at_once);
}

Json part_json(const IterationChange::Part& part) {
  return {{"part", part.name},
          {"before_us", to_micros(part.before.time)},
          {"after_us", to_micros(part.after.time)},
          {"change_us", to_micros(part.delta())},
          {"categories", changes_json(part.categories)},
          {"details", changes_json(part.names)}};
}

void add_iteration_change(const IterationChange& change, Json& data) {
  const auto side = [](const Spread& spread) {
    return Json{
        {"steps", spread.count}, {"low_us", to_micros(spread.low)}, {"high_us", to_micros(spread.high)}};
  };
  if (change.has_spread())
    data["spread"] = {{"before", side(change.spreads[0])},
                      {"after", side(change.spreads[1])},
                      {"holds_change", change.is_within_spread()}};

  IterationChange::Part rest{{"other", "", {.time = change.usual.before}, {.time = change.usual.after}}};
  for (const IterationChange::Part& part : change.parts) {
    data["parts"].push_back(part_json(part));
    rest.before.time -= part.before.time;
    rest.after.time -= part.after.time;
  }
  data["parts"].push_back(part_json(rest));

  const auto& [computing, communication, free] = change.parts;
  std::vector<Change> families = computing.categories;
  if (communication.delta() != 0) families.push_back(communication);
  std::ranges::stable_sort(families, std::greater<>(),
                           [](const Change& family) { return std::abs(family.delta()); });
  data.update({{"by_op", changes_json(change.by_op)},
               {"by_module", changes_json(change.by_module)},
               {"by_family", changes_json(families)}});
}

// All but `changes`.
Json diff_summary_json(const Diff& diff) {
  Json data{{"busy_before_us", to_micros(diff.ops.busy.before)},
            {"busy_after_us", to_micros(diff.ops.busy.after)},
            {"growth", value_or_null(diff.ops.busy.growth())},
            {"verdict", diff.verdict()},
            {"same_work", value_or_null(diff.same_work)},
            {"gate", gate_json(diff)},
            {"spread", nullptr},
            {"parts", Json::array()},
            {"ranks", json_of(diff.ranks_table(), ~std::size_t{0})},
            {"remarks", diff.remarks()},
            {"shapes_differ", diff.shapes_differ},
            {"devices", diff.device_before.empty()
                            ? Json()
                            : Json{{"before", diff.device_before}, {"after", diff.device_after}}},
            {"setup", json_of(diff.setup, changes_at_once)},
            {"by_op", Json::array()},
            {"by_module", Json::array()},
            {"by_family", Json::array()},
            {"by_shape", json_of(diff.by_shape, changes_at_once)},
            {"warnings", diff.warnings},
            {"change_count", diff.ops.changes.size()}};
  if (diff.iterations) add_iteration_change(*diff.iterations, data);
  return data;
}

}  // namespace

void write_diff_json(const Diff& diff, const std::function<void(std::string_view)>& write) {
  std::string summary = json_text(diff_summary_json(diff));
  summary.back() = ',';
  write(summary + R"("changes":[)");
  for (std::size_t first = 0; first < diff.ops.changes.size(); first += changes_at_once) {
    const auto rest = std::span(diff.ops.changes).subspan(first);
    const std::string list = json_text(json_of(rest.first(std::min(rest.size(), changes_at_once))));
    if (first > 0) write(",");
    write(std::string_view(list).substr(1, list.size() - 2));
  }
  write("]}\n");
}

}  // namespace ada
