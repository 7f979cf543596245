#include "stages/row_reader.hpp"

#include <algorithm>

#include "core/limits.hpp"

namespace ada {

RowReader::RowReader(const SpanStore& spans, const Catalog& catalog)
    : catalog_(catalog), merger_(spans.read()), named_(catalog.tracks.size()) {}

bool RowReader::read(std::vector<Row>& rows, std::size_t most) {
  rows.clear();
  for (std::span<const Span> spans;
       rows.size() < most && !(spans = merger_.next(most - rows.size())).empty();) {
    for (const Span& span : spans) {
      const Kind& kind = catalog_.kinds()[span.kind];
      rows.push_back({.start = span.start,
                      .end = span.end,
                      .index = next_index_++,
                      .track = span.track,
                      .event = kind.event,
                      .op = kind.op,
                      .owner = kind.owner,
                      .detail = kind.detail,
                      .named = kind.op != no_name});
    }
  }
  // A loop of its own lets the cache misses on kinds above overlap.
  for (Row& row : rows) attribute(row);
  return !rows.empty();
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
