#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/table.hpp"
#include "core/time/durations.hpp"
#include "core/time/time.hpp"

// Compares the rows of one run or rank with those of another.
namespace ada {

// Calls visit(key, before, after) for each key of either map, in order. A side that lacks the key is null.
template <class Map, class Visit>
void join_by_key(const Map& before, const Map& after, Visit visit) {
  auto old = before.begin();
  auto now = after.begin();
  while (old != before.end() || now != after.end()) {
    const bool has_old = old != before.end() && (now == after.end() || !(now->first < old->first));
    const bool has_now = now != after.end() && (old == before.end() || !(old->first < now->first));
    visit(has_old ? old->first : now->first, has_old ? &old->second : nullptr,
          has_now ? &now->second : nullptr);
    if (has_old) ++old;
    if (has_now) ++now;
  }
}

// `time` times `factor`, within the range of times.
Nanos scaled(Nanos time, double factor);

// One figure on both sides.
struct BeforeAfter {
  Nanos before = 0;
  Nanos after = 0;

  [[nodiscard]] Nanos delta() const { return after - before; }
  // As a share of the figure before. Nothing if it grew from 0.
  [[nodiscard]] std::optional<double> growth() const {
    return before == 0 && after != 0 ? std::nullopt : std::optional(fraction(delta(), before));
  }
  [[nodiscard]] bool grew_beyond(double limit) const { return !growth() || growth() > limit; }
  [[nodiscard]] bool is_within_a_tenth() const { return std::abs(delta()) <= before / 10; }
};

// Such as an op type and its input shapes, or an op and its event.
struct RowKey {
  std::string name;
  std::string detail;

  auto operator<=>(const RowKey&) const = default;
};

using Amounts = std::map<RowKey, Amount>;
// Rows that have only a name and a time.
using NamedTimes = std::map<std::string, Nanos>;
void add_times(const NamedTimes& more, NamedTimes& sums);

// One row on both sides.
struct Change {
  std::string name;
  std::string detail;
  Amount before;
  Amount after;

  [[nodiscard]] Nanos delta() const { return after.time - before.time; }
  // The part of delta() that the number of calls explains, at the old time per call. The rest is speed.
  [[nodiscard]] Nanos from_count() const;
  [[nodiscard]] Nanos from_speed() const { return delta() - from_count(); }
  // "new", "vanished", "more calls", "fewer calls", "slower calls" or "faster calls". The larger part
  // decides.
  [[nodiscard]] std::string_view cause() const;
};

// Every row of either side, in the order of the keys.
std::vector<Change> join(const Amounts& before, const Amounts& after);

// The rows whose time changed, the largest change first.
std::vector<Change> compare(const Amounts& before, const Amounts& after);
std::vector<Change> compare(const NamedTimes& before, const NamedTimes& after);

// Of the changes with the same sign as `direction`, the largest. Null if there is none.
template <class Changes>
const Changes::value_type* largest_along(const Changes& changes, Nanos direction) {
  const auto along = [direction](const Change& one) { return direction > 0 ? one.delta() : -one.delta(); };
  const auto largest = std::ranges::max_element(changes, {}, along);
  return largest == changes.end() || along(*largest) <= 0 ? nullptr : &*largest;
}

// `before` and `after` are the titles of those columns.
Table changes_table(std::string key, std::string title, const std::vector<Change>& changes,
                    const std::string& before, const std::string& after);

}  // namespace ada
