#include "sinks/html/diff_page.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "sinks/html/html_notes.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {
namespace {

constexpr std::size_t most_listed_changes = 1000;
constexpr std::size_t most_listed_warnings = 20;
constexpr std::size_t room_of_a_warning = 1000;

// The totals of whole runs. Captures have tables per iteration instead.
void add_op_changes(const Comparison& ops, Json& data) {
  const auto first = std::span(ops.changes).first(std::min(ops.changes.size(), most_listed_changes));
  std::vector<OpChange> shown(first.begin(), first.end());
  for (OpChange& change : shown) {
    change.name = abridged(change.name);
    change.detail = abridged(change.detail);
  }
  std::array<NamedTimes, 2> phases;
  for (const OpChange& change : ops.changes) {
    add_times({{std::string(name_of(change.phase)), change.before.time}}, phases[0]);
    add_times({{std::string(name_of(change.phase)), change.after.time}}, phases[1]);
  }
  data["changes"] = json_of(shown);
  data["change_count"] = ops.changes.size();
  data["phases"] = json_of(changes_table("", "", compare(phases[0], phases[1]), "", ""), phase_names.size());
}

}  // namespace

std::string diff_page(const Diff& diff, const DiffSubject& subject) {
  std::vector<std::string> warnings = diff.warnings;
  if (diff.obstacle) std::erase(warnings, diff.obstacle->reason);  // the verdict says it
  warnings.insert(warnings.end(), subject.warnings.begin(), subject.warnings.end());
  const std::size_t warning_count = warnings.size();
  warnings.resize(std::min(warning_count, most_listed_warnings));
  for (std::string& warning : warnings) warning = abridged(warning, room_of_a_warning);

  const auto side = [&](std::string_view name, const std::string& device) {
    return std::string(name) + (diff.crosses_vendors() ? ", on the " + device : "");
  };
  const std::optional<double> growth = diff.judged.growth();
  Json data{{"verdict", diff.verdict()},
            {"outcome", diff.obstacle && !diff.limit ? diff.obstacle->advice : diff.outcome_text()},
            {"has_passed", diff.outcome() == Diff::Outcome::passed},
            {"spread", diff.spread_text()},
            {"remarks", diff.remarks()},
            {"filter", abridged(subject.filter)},
            {"warnings", warnings},
            {"warning_count", warning_count},
            {"tables", page_json(diff.tables())}};
  // Figures that cannot be judged get no tiles, which would read as an answer.
  if (!diff.obstacle) {
    data["judged"] = {{"title", diff.measure_title()},
                      {"sides", {side("Before", diff.device_before), side("After", diff.device_after)}},
                      {"before_us", to_micros(diff.judged.before)},
                      {"after_us", to_micros(diff.judged.after)},
                      {"change_us", to_micros(diff.judged.delta())},
                      {"growth", growth ? Json(*growth) : Json()}};
  }
  if (!diff.iterations && (diff.are_totals_comparable || !diff.obstacle)) add_op_changes(diff.ops, data);
  return html_page(subject.title, data, {"diff.css", "charts/movements.js", "diff.js"});
}

}  // namespace ada
