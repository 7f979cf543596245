#include "stages/job/diagnosis.hpp"

#include <string>
#include <vector>

#include "stages/job/verdict/job_verdict.hpp"
#include "tests/stages/job/made_job.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

struct KernelTime {
  std::string type;
  std::string shapes;
  std::int64_t count = 0;
  Nanos total = 0;
};

// Rank 1 of three runs `own` where the others run `usual`. Totals are in ms.
JobVerdict verdict_on(const std::vector<KernelTime>& usual, const std::vector<KernelTime>& own,
                      std::optional<std::int64_t> stages = {}) {
  MadeJob made(3);
  std::vector<Nanos> computing(3);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    for (const auto& [type, shapes, count, total] : rank == 1 ? own : usual) {
      made.kernels[rank][{type, shapes}] = {count, total * millisecond};
      computing[rank] += total;
    }
    made.works[rank].steps[0].computing = computing[rank] * millisecond;
    made.works[rank].facts = {3, stages};
  }
  made.op("a", {{0, 1}, {1, 1}, {2, 1}});
  made.op("a", {{0, 800 - computing[0]}, {1, 800 - computing[1]}, {2, 800 - computing[2]}});
  return verdict_of(made.finish());
}

std::string_view diagnosis_in(const JobVerdict& verdict) {
  return verdict.diagnosis ? name_of(*verdict.diagnosis) : "";
}

}  // namespace

TEST_CASE(
    "the same shapes, slower, are a slow card, even where most of the time is in experts or other shapes") {
  const JobVerdict verdict = verdict_on({{"MatMul", "8,8", 10, 100}}, {{"MatMul", "8,8", 10, 150}});
  CHECK(diagnosis_in(verdict) == "slow_card");
  CHECK(contains(verdict.text, "take 50% longer"));
  CHECK(verdict.saving == 50 * millisecond);
  CHECK(diagnosis_in(verdict_on({{"MatMul", "8,8", 10, 20}, {"GroupedMatmul", "9,9", 10, 200}},
                                {{"MatMul", "8,8", 10, 30}, {"GroupedMatmul", "9,9", 10, 300}})) ==
        "slow_card");
  CHECK(diagnosis_in(verdict_on({{"MatMul", "8,8", 10, 20}, {"MatMul", "99,8", 10, 200}},
                                {{"MatMul", "8,8", 10, 30}, {"MatMul", "98,8", 10, 300}})) == "slow_card");
}

TEST_CASE("larger shapes, more calls, and experts that alone take longer are more work") {
  const std::vector<KernelTime> usual{{"MatMul", "8,8", 10, 100}, {"GroupedMatmul", "9,9", 10, 100}};
  CHECK(contains(verdict_on(usual, {{"MatMul", "16,8", 10, 200}, usual[1]}).text, "larger shapes"));
  CHECK(contains(verdict_on(usual, {{"MatMul", "8,8", 20, 200}, usual[1]}).text, "more often"));
  const JobVerdict hot = verdict_on(usual, {usual[0], {"GroupedMatmul", "9,9", 10, 200}});
  CHECK(diagnosis_in(hot) == "more_work");
  CHECK(contains(hot.text, "hotter experts"));
}

TEST_CASE("without shapes in common, the rank is named but its card is not blamed") {
  const JobVerdict verdict = verdict_on({{"MatMul", "", 10, 100}}, {{"MatMul", "", 10, 150}});
  CHECK(diagnosis_in(verdict) == "unsure");
  CHECK(verdict.culprit == "rank 1");
  CHECK(diagnosis_in(verdict_on({{"MatMul", "9,8", 10, 100}}, {{"MatMul", "8,8", 10, 150}})) == "unsure");
}

TEST_CASE("an unknown kernel that alone is slower does not show a slow card") {
  const std::vector<KernelTime> usual{{"MatMul", "8,8", 10, 100}, {"Zork", "9,9", 10, 100}};
  CHECK(diagnosis_in(verdict_on(usual, {usual[0], {"Zork", "9,9", 10, 200}})) == "more_work");
  CHECK(diagnosis_in(verdict_on(usual, {{"MatMul", "8,8", 10, 150}, {"Zork", "9,9", 10, 150}})) ==
        "slow_card");
}

TEST_CASE("a rank whose capture lost records is not blamed for its idle time") {
  MadeJob made(2);
  made.works[1].lost_records = true;
  const JobVerdict verdict = verdict_of(made.op("a", {{0, 1}, {1, 1}}).op("a", {{0, 300}, {1, 1}}).finish());
  CHECK(verdict.culprit.empty());
  CHECK(contains(verdict.text, "The capture of rank 1 lost device records"));
}

TEST_CASE("a stage of one rank is heavy if it has other kernels, and a slow card if it has the same") {
  const KernelTime layers{"MatMul", "64,64", 10, 100};
  const JobVerdict heavy = verdict_on({layers}, {layers, {"MatMul", "64,32000", 1, 90}}, 3);
  CHECK(heavy.culprit == "stage 1");
  CHECK(contains(heavy.text, "The largest difference is MatMul [64,32000] (+90 ms)"));
  CHECK(heavy.saving == 60 * millisecond);
  CHECK(diagnosis_in(verdict_on({layers}, {{"MatMul", "64,64", 10, 190}}, 3)) == "slow_card");
}

TEST_CASE("a slow card is found among the ranks of its stage, though another stage is heavier") {
  MadeJob made(4);
  const std::vector<Nanos> computing{200, 300, 350, 350};
  for (std::size_t rank = 0; rank < 4; ++rank) {
    made.works[rank].facts = {4, 2};
    made.works[rank].steps[0].computing = computing[rank] * millisecond;
    made.kernels[rank] = {{{"MatMul", rank < 2 ? "8,8" : "9,9"}, {10, computing[rank] * millisecond}}};
  }
  made.op("a", {{0, 1}, {1, 1}, {2, 1}, {3, 1}}).op("b", {{0, 101}, {1, 1}});
  const JobVerdict verdict = verdict_of(made.op("a", {{0, 51}, {1, 51}, {2, 1}, {3, 1}}).finish());
  CHECK(verdict.culprit == "rank 1");
  CHECK(diagnosis_in(verdict) == "slow_card");
  CHECK(contains(verdict.remarks.at(0), "The stages differ"));
}

TEST_CASE("lateness in the first collective alone names nobody") {
  const JobVerdict first =
      verdict_of(MadeJob(2).op("a", {{0, 300}, {1, 1}}).op("a", {{0, 1}, {1, 1}}).finish());
  CHECK(diagnosis_in(first) == "unsure");
  CHECK(first.culprit.empty());
  CHECK(diagnosis_in(verdict_of(MadeJob(2).op("a", {{0, 1}, {1, 1}}).op("a", {{0, 300}, {1, 1}}).finish())) ==
        "slow_host");
}

TEST_CASE("where most ops or all of a rank's match nothing, the verdict is that it cannot tell") {
  CHECK(contains(
      verdict_of(
          MadeJob(2).op("a", {{0, 5}, {1, 5}}).op("a", {{0, 5}}).op("a", {{1, 5}}).op("a", {{1, 5}}).finish())
          .text,
      "cannot tell"));
  CHECK(contains(verdict_of(MadeJob(3).op("a", {{0, 5}, {1, 5}}).op("a", {{2, 5}}).finish()).text,
                 "of rank 2 matches"));
}

}  // namespace ada::test
