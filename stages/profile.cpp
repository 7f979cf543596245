#include "stages/profile.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/limits.hpp"

namespace ada {

std::vector<std::size_t> Profile::by_self_time() const {
  std::vector<std::size_t> order(ops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [this](std::size_t i) {
    return std::tuple(-ops[i].self, catalog->ops[ops[i].owner], catalog->events()[ops[i].event]);
  });
  return order;
}

ProfileBuilder::ProfileBuilder(std::shared_ptr<const Catalog> catalog, bool with_sketches)
    : profile_{.catalog = std::move(catalog)}, with_sketches_(with_sketches) {}

void ProfileBuilder::add(std::span<const Row> rows) {
  // Finding all places first lets the cache misses of many rows overlap.
  batch_places_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    batch_places_[i] = place_of(rows[i]);
    __builtin_prefetch(&profile_.ops[batch_places_[i]].total);
    __builtin_prefetch(&profile_.ops[batch_places_[i]].first_index);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    OpTotals& totals = profile_.ops[batch_places_[i]];
    ++totals.count;
    totals.total += row.duration();
    totals.self += row.self;
    totals.min = std::min(totals.min, row.duration());
    totals.max = std::max(totals.max, row.duration());
    if (row.index < totals.first_index) [[unlikely]] {
      totals.first_index = row.index;
      totals.first = row.duration();
      totals.first_self = row.self;
    }
    if (with_sketches_) profile_.sketches[batch_places_[i]].add(row.duration());
  }
  profile_.spans += std::ssize(rows);
}

inline std::uint32_t ProfileBuilder::place_of(const Row& row) {
  const std::uint64_t key = (std::uint64_t{row.owner} << 32) | row.event;
  const auto [place, is_new] = places_.try_emplace(key, static_cast<std::uint32_t>(profile_.ops.size()));
  if (is_new) [[unlikely]] {
    limits::distinct_names.check(places_.size());
    OpTotals& totals = profile_.ops.emplace_back();
    totals.owner = row.owner;
    totals.event = row.event;
    if (with_sketches_) profile_.sketches.emplace_back();
  }
  return place->second;
}

}  // namespace ada
