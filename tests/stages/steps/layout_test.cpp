#include "stages/steps/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

std::string cells_text(const step::Cells& cells) { return fmt::format("{}", fmt::join(cells, " ")); }

step::Step step_with_reduce() { return {1, 100, 110, 150, 160, {{3, 120, 9}, {4, 125, 9}}}; }

TEST_CASE("layout A puts a reduce's duration last, and layout B first, under its op's type") {
  Problems problems;
  const step::PointNames names{{3, "Default/AllGather-op7"}};
  step::Layout a('a', names, problems);
  CHECK(cells_text(a.row_of(step_with_reduce())) == "1 100 160 60 110 150 10 40 10 120 125 5");
  CHECK(a.columns().names.back() == "stream_9_parallel_0");
  step::Layout b('b', names, problems);
  CHECK(cells_text(b.row_of(step_with_reduce())) == "1 100 160 60 110 150 10 40 10 5 120 125");
  CHECK(b.columns().names.at(9) == "stream_9_0_AllGather");
  CHECK(problems.empty());
}

TEST_CASE("a layout keeps the first step's columns, and averages the later steps") {
  Problems problems;
  const step::PointNames names;
  step::Layout layout('a', names, problems);
  layout.row_of({1, 0, 1, 2, 3, {}});
  CHECK(layout.row_of(step_with_reduce()).size() == 9);
  layout.row_of({3, 200, 211, 251, 261, {}});
  CHECK(cells_text(layout.average()) == "0 150 210 60 160 200 10 40 10");
  CHECK(problems.begin()->kind->key == "late_reduces");
}

}  // namespace
}  // namespace ada::test
