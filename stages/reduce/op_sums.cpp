#include "stages/reduce/op_sums.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "core/model/limits.hpp"
#include "core/model/prefetch.hpp"
#include "core/text/text.hpp"

namespace ada {

std::uint32_t OpSums::place_of(NameId owner, NameId event, const OpList::Op& op) {
  const auto [place, is_new] =
      places_.try_emplace((std::uint64_t{owner} << 32) | event, static_cast<std::uint32_t>(sums_.size()));
  if (is_new) {
    limits::distinct_names.check(places_.size());
    sums_.push_back({owner, event, {.phase = op.phase, .is_ranked = op.is_ranked}});
    sums_.back().entry.first = op.first;
    sums_.back().entry.first_self = op.first_self;
  }
  return place->second;
}

// Each loop waits for memory of one kind only, so the processor overlaps the waits.
void OpSums::add(const OpList& list) {
  std::vector<NameId> ids;
  ids.reserve(list.names.size());
  for (const std::string_view name : list.names) ids.push_back(names_.intern(name));

  std::vector<std::uint32_t> places;
  places.reserve(list.ops.size());
  for (const OpList::Op& op : list.ops) places.push_back(place_of(ids[op.owner], ids[op.event], op));

  for (std::size_t i = 0; i < places.size(); ++i) {
    OpTable::Entry& sum = sums_[places[i]].entry;
    sum.merge(list.ops[i]);
    sum.self = saturating_add(sum.self, list.ops[i].self);
    fetch_ahead(sum.sketch.buckets().data());
  }
  for (std::size_t i = 0, bucket = 0; i < places.size(); ++i) {
    Sketch& sketch = sums_[places[i]].entry.sketch;
    for (; bucket < list.ops[i].buckets_end; ++bucket)
      sketch.add_to_bucket(list.buckets[bucket].number, list.buckets[bucket].count);
  }
}

std::vector<std::string> OpSums::events() const {
  std::vector<std::string> events;
  std::set<std::string> seen;
  for (const Sum& sum : sums_) {
    if (!sum.entry.is_ranked) continue;
    const auto [event, is_new] = seen.insert(valid_utf8(names_[sum.event]));
    if (is_new) events.push_back(*event);
  }
  return events;
}

OpTable OpSums::finish() && {
  OpTable table;
  for (Sum& sum : sums_)
    table.add({valid_utf8(names_[sum.owner]), valid_utf8(names_[sum.event])}, std::move(sum.entry));
  sums_ = std::vector<Sum>();
  return table;
}

}  // namespace ada
