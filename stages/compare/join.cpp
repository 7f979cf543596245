#include "stages/compare/join.hpp"

#include <cmath>
#include <cstdlib>
#include <functional>
#include <utility>

namespace ada {
namespace {

std::vector<Change> largest_changes_first(std::vector<Change> changes) {
  std::erase_if(changes, [](const Change& change) { return change.delta() == 0; });
  std::ranges::stable_sort(changes, std::greater<>(),
                           [](const Change& change) { return std::abs(change.delta()); });
  return changes;
}

}  // namespace

Nanos scaled(Nanos time, double factor) {
  constexpr double bound = 1e18;
  return factor == 1 ? time : std::llround(std::clamp(static_cast<double>(time) * factor, -bound, bound));
}

void add_times(const NamedTimes& more, NamedTimes& sums) {
  for (const auto& [name, time] : more) sums[name] = saturating_add(sums[name], time);
}

Nanos Change::from_count() const {
  if (before.count == 0 || after.count == 0) return delta();
  const long double each = static_cast<long double>(before.time) / static_cast<long double>(before.count);
  const long double part = each * static_cast<long double>(after.count - before.count);
  // No more than would leave the speed's part out of range.
  return std::llround(std::min(part, static_cast<long double>(forever - before.time)));
}

std::string_view Change::cause() const {
  if (before.count == 0) return "new";
  if (after.count == 0) return "vanished";
  if (after.count != before.count && std::abs(from_count()) >= std::abs(from_speed())) {
    return after.count > before.count ? "more calls" : "fewer calls";
  }
  return from_speed() > 0 ? "slower calls" : "faster calls";
}

std::vector<Change> join(const Amounts& before, const Amounts& after) {
  std::vector<Change> changes;
  join_by_key(before, after, [&](const RowKey& key, const Amount* old, const Amount* now) {
    changes.push_back(
        {key.name, key.detail, old != nullptr ? *old : Amount(), now != nullptr ? *now : Amount()});
  });
  return changes;
}

std::vector<Change> compare(const Amounts& before, const Amounts& after) {
  return largest_changes_first(join(before, after));
}

std::vector<Change> compare(const NamedTimes& before, const NamedTimes& after) {
  std::vector<Change> changes;
  join_by_key(before, after, [&](const std::string& name, const Nanos* old, const Nanos* now) {
    changes.push_back({name, "", {.time = old != nullptr ? *old : 0}, {.time = now != nullptr ? *now : 0}});
  });
  return largest_changes_first(std::move(changes));
}

Table changes_table(std::string key, std::string title, const std::vector<Change>& changes,
                    const std::string& before, const std::string& after) {
  Table table{.key = std::move(key),
              .title = std::move(title),
              .columns = {{"name", "name", Table::Unit::text},
                          {"before_us", before, Table::Unit::time},
                          {"after_us", after, Table::Unit::time},
                          {"change_us", "difference", Table::Unit::time}}};
  for (const Change& change : changes)
    table.rows.push_back({change.name, change.before.time, change.after.time, change.delta()});
  return table;
}

}  // namespace ada
