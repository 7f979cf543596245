#include "stages/overview/prominent.hpp"

#include <algorithm>
#include <numeric>

#include "stages/attribute/row_reader.hpp"
#include "stages/reduce/ranking.hpp"

namespace ada {
namespace {

template <class TieBreaker>
std::vector<bool> heaviest(const std::vector<Nanos>& weights, std::size_t most, TieBreaker tie_breaker) {
  std::vector<std::uint32_t> ids(weights.size());
  std::iota(ids.begin(), ids.end(), 0);
  const auto past = ids.begin() + static_cast<std::ptrdiff_t>(std::min(most, ids.size()));
  std::ranges::nth_element(ids, past, {},
                           [&](std::uint32_t id) { return std::pair(-weights[id], tie_breaker(id)); });
  std::vector<bool> chosen(weights.size(), false);
  for (const std::uint32_t id : std::span(ids.begin(), past)) chosen[id] = true;
  return chosen;
}

}  // namespace

std::vector<bool> heaviest_names(const Names& names, const std::vector<Nanos>& weights, std::size_t most) {
  return heaviest(weights, most, [&](NameId id) { return names[id]; });
}

Prominent find_prominent(const Recording& recording, const Filter& filter, std::size_t most_names,
                         std::size_t most_tracks) {
  const Catalog& catalog = *recording.catalog;
  std::vector<Nanos> owners(catalog.ops.size(), 0);
  std::vector<Nanos> events(catalog.events().size(), 0);
  std::vector<Nanos> tracks(catalog.tracks.size(), 0);
  if (std::max(owners.size(), events.size()) > most_names || tracks.size() > most_tracks) {
    RowReader reader(recording.spans, catalog);
    for (std::vector<Row> rows; reader.read(rows, 1024);) {
      for (const Row& row : rows) {
        if (!filter.keeps(row)) continue;
        tracks[row.track] += row.duration();
        if (!is_ranked(catalog, row.event)) continue;
        owners[row.owner] += row.duration();
        events[row.event] += row.duration();
      }
    }
  }
  return {
      .owners = heaviest_names(catalog.ops, owners, most_names),
      .events = heaviest_names(catalog.events(), events, most_names),
      .tracks = heaviest(tracks, most_tracks, [&](TrackId id) { return display_key(catalog.tracks[id]); })};
}

}  // namespace ada
