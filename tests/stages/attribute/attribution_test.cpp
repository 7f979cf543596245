#include "stages/attribute/attribution_store.hpp"
#include "tests/stages/made_rows.hpp"

namespace ada::test {

TEST_CASE_FIXTURE(MadeRows, "a row reader gives a nameless span the op that wholly contains it") {
  add("", 10, 20);
  add("Add", 0, 50);
  add("", 40, 60);
  const std::vector<Row> read = rows();
  CHECK(figures_of(read, &Row::op) == Figures{1, 1, 0});
  CHECK(figures_of(read, &Row::named) == Figures{1, 0, 0});
}

TEST_CASE_FIXTURE(
    MadeRows, "the sweep books self time whole and within the window, and a store puts it back in order") {
  add("outer", 0, 100);
  add("inner", 20, 60);
  add("later", 130, 150);
  AttributionStore store(1, space.budget());
  store.record(attributed({50, 140}));
  std::vector<Row> again = rows();
  store.apply(again);
  CHECK(figures_of(again, &Row::self) == Figures{60, 40, 20});
  CHECK(figures_of(again, &Row::self_in_window) == Figures{40, 10, 10});
  CHECK(figures_of(again, &Row::depth) == Figures{0, 1, 0});
  CHECK(tracks[0].idle == 30);
}

TEST_CASE_FIXTURE(MadeRows, "a filter keeps by time, name, length, step and side") {
  add("[Add]", 100, 200);
  add("[Mul]", 300, 310, 1, {Phase::compute, true});
  catalog->places = {{0, 1}, {1, 2}};
  const auto kept = [&](const FilterOptions& options) {
    std::vector<Row> read = rows();
    std::erase_if(read,
                  [filter = Filter(options, *catalog, 100)](const Row& row) { return !filter.keeps(row); });
    return figures_of(read, &Row::start);
  };
  CHECK(kept({.from = 100}) == Figures{300});
  CHECK(kept({.to = 200}) == Figures{100});
  CHECK(kept({.min_duration = 11}) == Figures{100});
  CHECK(kept({.op = "^Mul$"}) == Figures{300});
  CHECK(kept({.steps = StepRange{2, 3}}) == Figures{300});
  CHECK(kept({.side = Side::host}) == Figures{100});
  CHECK(Filter({.from = 20, .to = 30}, *catalog, 100).clipped(rows()[0]).duration() == 10);
}

}  // namespace ada::test
