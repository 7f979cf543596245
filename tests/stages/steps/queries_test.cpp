#include "stages/steps/queries.hpp"

#include "tests/stages/steps/made_steps.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE_FIXTURE(MadeSteps, "a step table gives back each row, and the average as row 0") {
  for (int i = 1; i <= 3000; ++i) table.add(row(i, 5, 7));
  table.set_average(row(1, 2, 3));
  CHECK(table.size() == 3000);
  for (const int number : {3000, 1, 1500}) CHECK((table.row(number) == row(number, 5, 7)));
  CHECK((table.row(0) == row(1, 2, 3)));
}

TEST_CASE_FIXTURE(MadeSteps, "groups cover all steps, each with its highest") {
  for (const int tail : {1, 9, 2, 3, 4}) table.add(row(0, 0, tail));
  const std::vector<step::ColumnStats> groups =
      step::stats_by_group(table, table.columns().phases[2].duration, 2);
  REQUIRE(groups.size() == 2);
  CHECK(groups[0].highest_row == 2);
  CHECK((groups[0].sum == 12));
  CHECK(groups[1].first == 4);
  CHECK(groups[1].last == 5);
  CHECK((groups[1].lowest == 3));
}

TEST_CASE_FIXTURE(MadeSteps, "the summary of steps is in milliseconds, with percents as text") {
  table.set_average(row(100'000, 150'000, 50'000));
  const step::Summary summary = step::summary_of(table, step::TimeType::realtime);
  CHECK(summary.total == 3);
  CHECK(summary.phases.at(0).percent == "33.33%");
  CHECK(summary.phases.at(1).time == 1.5);
}

TEST_CASE_FIXTURE(MadeSteps, "a step's graph counts from its start, and has a hole for a negative phase") {
  const std::vector<step::GraphLine> lines =
      step::graph_of(table.columns(), row(30, -10, 40), step::TimeType::systime);
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].segments.at(0).value_or(step::Segment{}).duration == 60);
  CHECK_FALSE(lines[1].segments.at(1).has_value());
  CHECK(lines[1].segments.at(2).value_or(step::Segment{}).start == 20);
}

}  // namespace ada::test
