#include <array>

#include "fuzz/harness.hpp"
#include "grammars/common/ops_csv.hpp"
#include "stages/compare/op_changes.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) {
  std::array<OpTable, 2> sides;
  std::size_t rows = 0;
  ops_csv::parse(bytes, [&](const ops_csv::Row& row) {
    OpTable::Entry entry{.phase = row.phase, .may_warm_up = true};
    entry.count = row.count;
    entry.self = row.self;
    entry.first_self = row.first_self;
    sides.at(rows++ % 2).add({std::string(row.op), std::string(row.event)}, entry);
  });
  sides[0].skip_first_calls();
  for (const Change& change : compare(sides[0], sides[1]).changes) std::ignore = change.cause();
}
