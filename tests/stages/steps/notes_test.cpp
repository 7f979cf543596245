#include "stages/steps/notes.hpp"

#include "tests/stages/steps/made_steps.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE_FIXTURE(MadeSteps, "the verdict on steps is about the average one, the longest phase first") {
  table.add(row(600'000, 350'000, 50'000));
  table.set_average(table.row(1));
  const Notes notes = step::notes_of(table, false);
  const Verdict verdict = notes.verdict.value_or(Verdict{});
  CHECK(verdict.headline == "1 step. The average step takes 10 ms");
  CHECK(verdict.lines.at(0).time == 6 * millisecond);
  REQUIRE(notes.findings.size() == 1);  // the tail is under a tenth
  CHECK(notes.findings[0].key == "step_interval");
  CHECK(notes.findings[0].figure == 0.6);
  CHECK_FALSE(step::average_warning(table).has_value());
}

TEST_CASE_FIXTURE(MadeSteps, "the chart of a long run is thinned, and keeps its spike") {
  for (int i = 1; i <= 2500; ++i) table.add(row(0, 200'000, i == 1235 ? 700'000 : 100'000));
  table.set_average(table.row(1));
  const Chart chart = step::notes_of(table, false).charts.at(0);
  CHECK(chart.title == "Phases over steps, the slowest of every 3");
  CHECK(chart.labels.size() == 834);
  CHECK(chart.labels.at(411) == "1235");
  CHECK(chart.lines.at(2).values.at(411) == 7);
  CHECK(chart.lines.back().name == "total");
  CHECK(chart.lines.back().values.at(411) == 9);
}

}  // namespace ada::test
