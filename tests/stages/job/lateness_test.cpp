#include <string>
#include <vector>

#include "stages/job/verdict/job_tables.hpp"
#include "stages/job/verdict/job_verdict.hpp"
#include "tests/stages/job/made_job.hpp"
#include "tests/support/checks.hpp"

// NOLINTBEGIN(bugprone-unchecked-optional-access): value() throws, which fails the test
namespace ada::test {
namespace {

std::vector<Nanos> milliseconds_of(const Job& job, Nanos Delay::* part) {
  std::vector<Nanos> times;
  for (const Lateness::Rank& rank : job.lateness.value().ranks) times.push_back(rank.*part / millisecond);
  return times;
}

}  // namespace

TEST_CASE("a rank waited from the shortest duration, and is late from the upper median") {
  const Job job = MadeJob(4).op("a", {{0, 10}, {1, 40}, {2, 70}, {3, 90}}).op("a", {{0, 5}}).finish();
  CHECK(milliseconds_of(job, &Delay::waited) == std::vector<Nanos>{0, 30, 60, 80});
  CHECK(milliseconds_of(job, &Delay::late) == std::vector<Nanos>{60, 30, 0, 0});
  CHECK(job.straggler() == 0);
  CHECK(job.lateness.value().unmatched == 1);
  CHECK(contains(verdict_of(job).remarks.back(), "1 of 5 communication ops have no match"));
}

TEST_CASE("lateness within 2% of the wall time names nobody") {
  CHECK_FALSE(MadeJob(2).op("a", {{0, 30}, {1, 10}}).finish().straggler());
  CHECK(MadeJob(2).op("a", {{0, 31}, {1, 10}}).finish().straggler() == 1);
}

TEST_CASE("lateness that a rank inherits is not its own") {
  // Rank 1 waits for rank 0, and so is late for ranks 2 and 3, each in a group of its own.
  const Job job =
      MadeJob(4).op("a", {{0, 1}, {1, 101}}).op("b", {{1, 1}, {2, 103}}).op("c", {{1, 1}, {3, 103}}).finish();
  CHECK(milliseconds_of(job, &Delay::late) == std::vector<Nanos>{100, 204, 0, 0});
  CHECK(job.delays[0].own_lateness == 100 * millisecond);
  CHECK(job.delays[1].own_lateness == 0);
  CHECK(job.straggler() == 0);
  CHECK(std::get<std::int64_t>(late_ranks_table(job.lateness.value(), job.delays).rows.at(0).at(0)) == 0);
  CHECK(late_in_groups_table(job.lateness.value()).rows.size() == 3);
}

TEST_CASE("ranks that wait for each other in turn have no straggler") {
  const Job job = MadeJob(2).op("a", {{0, 1}, {1, 200}}).op("a", {{0, 200}, {1, 1}}).finish();
  CHECK_FALSE(job.straggler());
  CHECK(contains(verdict_of(job).text, "wait for each other in turn"));
}

TEST_CASE("ranks are compared only with those that groups connect them to") {
  CHECK(MadeJob(4)
            .op("a", {{0, 500}, {1, 500}})
            .op("b", {{2, 60}, {3, 10}})
            .finish()
            .late_rank.value()
            .own_lateness == 50 * millisecond);
}

TEST_CASE("the cause is the kind of time in which the straggler differs most") {
  const auto headline = [](const TimeSplit& more) {
    MadeJob made(3);
    made.op("a", {{0, 1}, {1, 1}, {2, 1}})
        .op("a", {{0, 299}, {1, 99}, {2, 299}})
        .works[1]
        .steps[0]
        .computing += more.computing;
    made.works[1].steps[0].span += more.span;
    return verdict_of(made.finish()).text;
  };
  CHECK(headline({{.computing = 200 * millisecond}})
            .starts_with("Rank 1 holds the job up: it was 200 ms late. It computed for 300 ms against 100 "
                         "ms on rank 0."));
  CHECK(contains(headline({}), "was idle for 800 ms against 600 ms"));
  CHECK(contains(headline({.span = -200 * millisecond}), "Its first task came about 200 ms after"));
}

TEST_CASE("ranks within a tenth of the straggler are named too") {
  const Job job =
      MadeJob(7).op("a", {{0, 10}, {1, 19}, {2, 30}, {3, 110}, {4, 110}, {5, 110}, {6, 110}}).finish();
  CHECK(job.late_rank.value().nearly_as_late == std::vector<std::size_t>{1});
}

TEST_CASE("a rank that was not captured is the headline only for waits that no captured rank caused") {
  const std::vector<MadeJob::Side> waiting{{0, 330, 329, 5}, {1, 300, 299, 5}};
  const JobVerdict at_start = verdict_of(MadeJob(2).op("a", waiting).finish());
  CHECK(at_start.findings.empty());
  CHECK(contains(at_start.remarks.at(0),
                 "waited 299 ms for rank 5, which was not captured. That was in their first"));

  const Job outside = MadeJob(2).op("a", {{0, 1}, {1, 1}}).op("a", waiting).finish();
  CHECK(outside.straggler() == 1);
  CHECK(contains(verdict_of(outside).text, "at least 299 ms for rank 5, which was not captured"));
  CHECK(outside.lateness.value().waited_for.at(0).wait == 329 * millisecond);
  CHECK(waited_for_table(outside.lateness.value()).rows.size() == 1);

  // In a ring, rank 0 waits for its neighbour, which waits for rank 1.
  const Job ring = MadeJob(2).op("a", {{0, 1}, {1, 1}}).op("a", {{0, 300, 299, 7}, {1, 2, 1, 0}}).finish();
  CHECK(verdict_of(ring).kind == "straggler");
  CHECK(verdict_of(ring).findings.size() == 1);
}

TEST_CASE("ranks that stall together count once, and stalls one after the other count each") {
  const auto stalls_of = [](const OwnStall& first, const OwnStall& other) {
    MadeJob made(2);
    for (RankWork& work : made.works) work.steps[0].step.clear();
    made.works[0].stalls = {first};
    made.works[1].stalls = {other};
    return made.op("a", {{0, 1}, {1, 1}}).finish().lateness.value().stalls.size();
  };
  const OwnStall stall{.iteration = 4, .start = 1000, .duration = 300, .free = 300};
  CHECK(stalls_of(stall, {.iteration = 4, .start = 9000, .duration = 310, .free = 200}) == 1);  // other clock
  CHECK(stalls_of(stall, {.iteration = 3, .start = 1010, .duration = 310, .free = 200}) ==
        1);  // other numbers
  CHECK(stalls_of(stall, {.iteration = 4, .order = 1, .start = 1400, .duration = 300, .free = 300}) == 2);
}

TEST_CASE("the straggler is sought in the time outside stalls, and the larger cause leads") {
  const auto verdict_with = [](Nanos stall, Nanos slower) {
    MadeJob made(3);
    made.works[0].stalls = {{.duration = stall * millisecond, .free = stall * millisecond}};
    made.works[0].steps[0].stall = stall * millisecond;
    made.works[2].steps[0].computing += slower * millisecond;
    made.op("a", {{0, 1}, {1, 1}, {2, 1}}).op("a", {{0, 1}, {1, 1 + stall}, {2, 1 + stall}});
    return verdict_of(made.op("a", {{0, 1 + slower}, {1, 1 + slower}, {2, 1}}).finish());
  };
  const JobVerdict stalled = verdict_with(500, 100);
  CHECK(stalled.kind == "stalls");
  CHECK(stalled.ranks == std::vector<std::int64_t>{0});
  CHECK(stalled.saving == 500 * millisecond);
  CHECK(stalled.remarks.at(0).starts_with("Rank 2 holds the job up: it was 100 ms late"));
  CHECK(verdict_with(100, 500).culprit == "rank 2");
  CHECK(verdict_with(500, 0).findings.size() == 1);
}

TEST_CASE("ranks' findings that differ only in figures are one change, with the largest saving") {
  const auto finding = [](std::string action, Nanos saving) {
    return JobFinding{"short_kernels", "", std::move(action), saving, saving};
  };
  Lateness job;
  job.add_finding(0, finding("Launch fewer than 900 kernels", 5));
  job.add_finding(1, finding("Launch fewer than 1,200 kernels", 9));
  job.add_finding(2, finding("Use graph mode", 7));
  const std::vector<JobFinding>& findings = job.findings;
  REQUIRE(findings.size() == 2);
  CHECK(findings[0].ranks == std::vector<std::int64_t>{0, 1});
  CHECK(findings[0].example == 1);
  CHECK(findings[0].saving == 9);
}

TEST_CASE("a slow link is named, and so is the rank that several have in common") {
  MadeJob made(6);
  for (std::int64_t from = 0; from < 6; ++from) {
    for (std::int64_t to = 0; to < 6; ++to) {
      made.works[static_cast<std::size_t>(from)].facts.traffic.push_back(
          {"a", from, to, "HCCS", 1'000'000'000, (from == 2 || to == 2 ? 200 : 50) * millisecond});
    }
  }
  const Job job = made.op("a", {{0, 200}, {1, 200}, {2, 200}, {3, 200}, {4, 200}, {5, 200}}).finish();
  CHECK(verdict_of(job).text ==
        "The HCCS link from rank 0 to rank 2 is slow: it moved 5 GB/s, and similar links move 20 GB/s. That "
        "cost "
        "150 ms. Rank 2 has other slow links too.");
  CHECK(links_table(job.lateness.value()).rows.size() == 10);
}

TEST_CASE(
    "ranks that world_size promises are stated, and ranks that never communicate are compared by computing") {
  MadeJob made(2);
  made.works[0].facts.world_size = 8;
  made.works[1].steps[0].computing *= 2;
  const JobVerdict verdict = verdict_of(made.finish());
  CHECK(contains(verdict.text, "Rank 1 is the straggler: its device was busy for 200 ms against 100 ms"));
  CHECK(verdict.remarks.back() == "The job has 8 ranks, and there is no capture of ranks 2-7.");
}

TEST_CASE("steps share a column when ranks and steps are too many to keep apart") {
  RankWork work;
  for (int step = 1; step <= 100; ++step) work.steps.push_back({{.span = 1}, std::to_string(step)});
  LatenessBuilder builder{Budget()};
  builder.survey(work, {});
  builder.set_ranks(std::vector<std::int64_t>(12'000));
  builder.add(0, work, {});
  const Lateness lateness = std::move(builder).finish(0);
  CHECK(lateness.steps.size() == 10);
  CHECK(lateness.steps.at(1) == "11-20");
  CHECK(lateness.ranks[0].steps.at(1).span == 10);
}

}  // namespace ada::test
// NOLINTEND(bugprone-unchecked-optional-access)
