#pragma once

#include <vector>

#include "core/model/catalog.hpp"
#include "stages/sort/span_store.hpp"

namespace ada {

// Reads sorted spans as rows, and gives each nameless one the op of the latest named span around it.
class RowReader {
 public:
  RowReader(const SpanStore& spans, const Catalog& catalog);

  // Replaces `rows` with up to `most` further rows. Returns whether there were any.
  bool read(std::vector<Row>& rows, std::size_t most);

 private:
  struct Named {
    Nanos end;
    NameId op;
    NameId owner;
  };

  void fill(std::span<Row> rows, std::span<const Span> spans);
  void attribute(Row& row);

  const Catalog& catalog_;
  SpanStore::Merger merger_;
  std::uint64_t size_;
  std::uint64_t next_index_ = 0;
  // For each track, named spans that may yet contain a nameless one. Ends never rise towards the back: a span
  // that a later one outlives can contain nothing that the later one does not.
  std::vector<std::vector<Named>> named_;
};

}  // namespace ada
