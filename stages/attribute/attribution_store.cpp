#include "stages/attribute/attribution_store.hpp"

namespace ada {

AttributionStore::AttributionStore(std::size_t tracks, const Budget& budget)
    : by_index_(budget, Budget::Cache::attribution), category_openers_(tracks, Row{.end = -1}) {}

void AttributionStore::record(std::span<const Row> attributed) {
  for (const Row& row : attributed)
    by_index_.set(row.index, {row.self, row.self_in_window, row.owner, row.depth & 0xFFFFFF, row.category});
}

void AttributionStore::apply(std::span<Row> rows) {
  for (Row& row : rows) {
    const Attribution found = by_index_[row.index];
    row.self = found.self;
    row.self_in_window = found.self_in_window;
    row.owner = found.owner;
    row.depth = found.depth;
    row.category = found.category;
    row.opens_category = row.category != 0;
    Row& opener = category_openers_[row.track];
    if (row.opens_category) opener = row;
    if (row.end <= opener.end) row.category = opener.category;
  }
}

}  // namespace ada
