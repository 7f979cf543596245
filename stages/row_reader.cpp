#include "stages/row_reader.hpp"

#include <algorithm>

#include "core/limits.hpp"
#include "core/prefetch.hpp"

namespace ada {

RowReader::RowReader(const SpanStore& spans, const Catalog& catalog)
    : catalog_(catalog), merger_(spans.read()), named_(catalog.tracks.size()) {}

bool RowReader::read(std::vector<Row>& rows, std::size_t most) {
  rows.clear();
  for (std::span<const Span> spans;
       rows.size() < most && !(spans = merger_.next(most - rows.size())).empty();) {
    // A loop of its own lets these cache misses overlap.
    for (const Span& span : spans) fetch_ahead(&catalog_.kinds()[span.kind]);
    for (const Span& span : spans) {
      const Kind& kind = catalog_.kinds()[span.kind];
      Row& row = rows.emplace_back();  // filled in place: copying a row just built would stall
      row.start = span.start;
      row.end = span.end;
      row.index = next_index_++;
      row.track = span.track;
      row.event = kind.event;
      row.op = kind.op;
      row.owner = kind.owner;
      row.detail = kind.detail;
      row.named = kind.op != no_name;
    }
  }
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
