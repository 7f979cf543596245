#include "stages/attribute/row_reader.hpp"

#include <algorithm>
#include <utility>

#include "core/model/limits.hpp"
#include "core/model/prefetch.hpp"

namespace ada {

RowReader::RowReader(const SpanStore& spans, const Catalog& catalog)
    : catalog_(catalog), merger_(spans.read()), size_(spans.size()), named_(catalog.tracks.size()) {}

[[gnu::flatten]] bool RowReader::read(std::vector<Row>& rows, std::size_t most) {
  rows.resize(std::min<std::uint64_t>(most, size_ - next_index_));
  for (std::span<Row> empty = rows; !empty.empty();) {
    const std::span<const Span> spans = merger_.next(empty.size());
    fill(empty, spans);
    empty = empty.subspan(spans.size());
  }
  return !rows.empty();
}

inline void RowReader::fill(std::span<Row> rows, std::span<const Span> spans) {
  const std::span<const SpanKind> kinds = catalog_.kinds();
  const std::span<const Place> places = catalog_.places;
  const std::uint64_t first_index = std::exchange(next_index_, next_index_ + spans.size());
  for (std::size_t i = 0; i < spans.size(); ++i) {
    fetch_ahead(&kinds[item_ahead(spans, i, 48).kind]);
    const SpanKind& kind = kinds[spans[i].kind];
    const PlaceId place = spans[i].place;
    rows[i] = {.start = spans[i].start,
               .end = spans[i].end,
               .index = first_index + i,
               .track = places.empty() ? place : places[place].track,
               .event = kind.event,
               .op = kind.op,
               .owner = kind.owner,
               .kind = spans[i].kind,
               .place = place,
               .named = kind.op != no_name};
    attribute(rows[i]);
  }
}

inline void RowReader::attribute(Row& row) {
  std::vector<Named>& named = named_[row.track];
  if (row.named) {
    while (!named.empty() && named.back().end < row.end) named.pop_back();
    named.push_back({row.end, row.op, row.owner});
    limits::nesting_depth.check(named.size());
    return;
  }
  auto past = named.end();
  if (past != named.begin() && past[-1].end < row.end) {
    past = std::ranges::partition_point(named, [&](const Named& outer) { return outer.end >= row.end; });
  }
  if (past == named.begin()) return;
  row.op = past[-1].op;
  row.owner = past[-1].owner;
}

}  // namespace ada
