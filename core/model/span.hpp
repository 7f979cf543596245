#pragma once

#include <cstdint>

#include "core/model/time.hpp"

namespace ada {

using KindId = std::uint32_t;   // an index into Catalog::kinds()
using TrackId = std::uint32_t;  // an index into Catalog::tracks

// What every format yields. This is what gets sorted and spilled, so it stays small.
struct Span {
  Nanos start;  // 0 <= start <= end
  Nanos end;
  KindId kind;
  TrackId track;
};
static_assert(sizeof(Span) == 24);

// Report order. Of two equal spans, the one that was added later comes first.
constexpr bool precedes(const Span& a, const Span& b) {
  return a.start < b.start || (a.start == b.start && a.end > b.end);
}

enum class ExecutionType : std::uint8_t {
  none,
  subgraph,
  aicore_atomic_clean,
  aicore_single_op,
  aicore_type_3,
  aicpu_single_op,
  aicpu_type_3,
  others
};

// A span as reports see it. The fields marked "attributed" depend on later spans, and are filled in only for
// reports that ask for them.
struct Row {
  Nanos start;
  Nanos end;
  Nanos self;           // attributed
  std::uint64_t index;  // its place in report order, before any filter
  TrackId track;
  std::uint32_t event;      // in Catalog::events
  std::uint32_t op;         // in Catalog::ops; attributed if not `named`
  std::uint32_t owner;      // in Catalog::ops; attributed
  std::uint32_t detail;     // in Catalog::details
  std::uint32_t depth;      // attributed
  ExecutionType execution;  // attributed: the type of the execution that it is part of
  bool opens_execution;     // attributed: it is the outermost [Execute]
  bool named;

  [[nodiscard]] Nanos duration() const { return end - start; }
};
static_assert(sizeof(Row) == 64);

}  // namespace ada
