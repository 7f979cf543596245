#include "stages/reduce/op_table.hpp"

#include <algorithm>
#include <utility>

#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada {

void OpTable::add(Key key, Entry entry) {
  const auto place = entries_.lower_bound(key);
  if (place == entries_.end() || place->first != key) {
    entries_.emplace_hint(place, std::move(key), std::move(entry));
    limits::distinct_names.check(entries_.size());
    return;
  }
  Entry& sum = place->second;
  sum.merge(entry);
  sum.self = saturating_add(sum.self, entry.self);
  sum.sketch.merge(entry.sketch);
}

void OpTable::add(const Profile& profile) {
  const Catalog& catalog = *profile.catalog;
  for (std::size_t i = 0; i < profile.ops.size(); ++i) {
    const OpTotals& totals = profile.ops[i];
    add({valid_utf8(catalog.ops[totals.owner]), valid_utf8(catalog.events()[totals.event])},
        {static_cast<const Calls&>(totals), catalog.traits(totals.event).phase,
         is_ranked(catalog, totals.event), profile.sketches.empty() ? Sketch() : profile.sketches[i],
         profile.holds_first_calls && totals.are_alike});
  }
}

void OpTable::add(const OpTable& other) {
  for (const auto& [key, entry] : other.entries_) add(key, entry);
}

void OpTable::skip_first_calls() {
  for (auto& [key, entry] : entries_) {
    if (!entry.may_warm_up) continue;
    --entry.count;
    entry.total -= std::exchange(entry.first, 0);
    entry.self -= std::exchange(entry.first_self, 0);
  }
  std::erase_if(entries_, [](const auto& item) { return item.second.count <= 0; });
}

Nanos OpTable::busy_time() const {
  Nanos sum = 0;
  for (const auto& [key, entry] : entries_) sum = saturating_add(sum, entry.is_busy() ? entry.self : 0);
  return sum;
}

}  // namespace ada
