#include "stages/job/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ada {

Nanos Change::from_count() const {
  if (before.count == 0 || after.count == 0) return delta();
  const long double each = static_cast<long double>(before.self) / static_cast<long double>(before.count);
  const long double part = each * static_cast<long double>(after.count - before.count);
  // No more than would leave the speed's part out of range.
  return std::llround(std::min(part, static_cast<long double>(forever - before.self)));
}

std::string_view Change::cause() const {
  if (before.count == 0) return "new";
  if (after.count == 0) return "vanished";
  if (after.count != before.count && std::abs(from_count()) >= std::abs(from_speed())) {
    return after.count > before.count ? "more calls" : "fewer calls";
  }
  return from_speed() > 0 ? "slower calls" : "faster calls";
}

std::optional<double> Comparison::growth() const {
  if (busy_before == 0 && busy_after != 0) return std::nullopt;
  return fraction(busy_after - busy_before, busy_before);
}

Comparison compare(const OpTable& before, const OpTable& after) {
  Comparison comparison{.busy_before = before.busy_time(), .busy_after = after.busy_time()};
  for (const auto& [key, old] : before.entries()) {
    Change::Side now;
    if (const auto found = after.entries().find(key); found != after.entries().end()) {
      now = {found->second.count, found->second.self};
    }
    if (now.count != old.count || now.self != old.self) {
      comparison.changes.push_back({key, old.phase, {old.count, old.self}, now, old.is_busy()});
    }
  }
  for (const auto& [key, now] : after.entries()) {
    if (!before.entries().contains(key))
      comparison.changes.push_back({key, now.phase, {}, {now.count, now.self}, now.is_busy()});
  }
  std::ranges::stable_sort(comparison.changes, std::greater<>(),
                           [](const Change& change) { return std::abs(change.delta()); });
  return comparison;
}

Comparison compare_busy(const OpTable& before, const OpTable& after) {
  Comparison comparison = compare(before, after);
  std::erase_if(comparison.changes,
                [](const Change& change) { return change.delta() == 0 || !change.is_busy; });
  return comparison;
}

std::vector<NamedChange> compare(const NamedTimes& before, const NamedTimes& after) {
  std::vector<NamedChange> changes;
  for (const auto& [name, time] : before) {
    const auto now = after.find(name);
    changes.push_back({name, time, now == after.end() ? 0 : now->second});
  }
  for (const auto& [name, time] : after) {
    if (!before.contains(name)) changes.push_back({name, 0, time});
  }
  std::erase_if(changes, [](const NamedChange& change) { return change.delta() == 0; });
  std::ranges::stable_sort(changes, std::greater<>(),
                           [](const NamedChange& change) { return std::abs(change.delta()); });
  return changes;
}

Table changes_table(std::string key, std::string title, const std::vector<NamedChange>& changes,
                    const std::string& before, const std::string& after) {
  Table table{.key = std::move(key),
              .title = std::move(title),
              .columns = {{"name", "name", Table::Unit::text},
                          {"before_us", before, Table::Unit::time},
                          {"after_us", after, Table::Unit::time},
                          {"change_us", "difference", Table::Unit::time}}};
  for (const NamedChange& change : changes)
    table.rows.push_back({change.name, change.before, change.after, change.delta()});
  return table;
}

NamedTimes times_in(Phase phase, const OpTable& ops) {
  NamedTimes times;
  for (const auto& [key, entry] : ops.entries()) {
    if (entry.phase != phase || !entry.is_ranked) continue;
    Nanos& time = times[spoken_name(key.first)];
    time = saturating_add(time, entry.self);
  }
  return times;
}

}  // namespace ada
