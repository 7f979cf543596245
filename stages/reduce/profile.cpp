#include "stages/reduce/profile.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/model/limits.hpp"
#include "core/model/prefetch.hpp"

namespace ada {
namespace {

constexpr std::size_t grid_cells = 512 << 10;

}  // namespace

std::vector<std::size_t> Profile::by_self_time() const {
  std::vector<std::size_t> order(ops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [this](std::size_t i) {
    return std::tuple(-ops[i].self, catalog->ops[ops[i].owner], catalog->events()[ops[i].event]);
  });
  return order;
}

ProfileBuilder::ProfileBuilder(std::shared_ptr<const Catalog> catalog, bool with_sketches)
    : profile_{.catalog = std::move(catalog)},
      with_sketches_(with_sketches),
      grid_width_(std::min(profile_.catalog->events().size(), grid_cells / profile_.catalog->ops.size())),
      grid_(grid_width_ * profile_.catalog->ops.size()) {}

[[gnu::flatten]] void ProfileBuilder::add(std::span<const Row> rows) {
  // All places are found first, so that their totals can be fetched ahead.
  batch_places_.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (const Row& later = item_ahead(rows, i, 64); later.event < grid_width_) fetch_ahead(&place_of(later));
    std::uint32_t& place = place_of(rows[i]);
    if (place == 0) [[unlikely]] {
      place = add_totals(rows[i]);
    }
    batch_places_[i] = place - 1;
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const OpTotals& later = profile_.ops[item_ahead(std::span(batch_places_), i, 48)];
    fetch_ahead(&later.count);
    fetch_ahead(&later.first_index);
    const Row& row = rows[i];
    OpTotals& totals = profile_.ops[batch_places_[i]];
    totals.add(row.duration());
    totals.self += row.self;

    if (row.index < totals.first_index) [[unlikely]] {
      totals.first_index = row.index;
      totals.first = row.duration();
      totals.first_self = row.self;
    }
    if (with_sketches_) profile_.sketches[batch_places_[i]].add(row.duration());
  }
  profile_.spans += std::ssize(rows);
}

inline std::uint32_t& ProfileBuilder::place_of(const Row& row) {
  if (row.event < grid_width_) return grid_[(row.owner * grid_width_) + row.event];
  return beyond_grid_[(std::uint64_t{row.owner} << 32) | row.event];
}

[[gnu::noinline]] std::uint32_t ProfileBuilder::add_totals(const Row& row) {
  OpTotals& totals = profile_.ops.emplace_back();
  totals.owner = row.owner;
  totals.event = row.event;
  if (with_sketches_) profile_.sketches.emplace_back();
  limits::distinct_names.check(profile_.ops.size());
  return static_cast<std::uint32_t>(profile_.ops.size());
}

}  // namespace ada
