#include "stages/diff/gate.hpp"

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "stages/breakdown/breakdown.hpp"
#include "stages/model/device_work.hpp"
#include "tests/support/checks.hpp"

// NOLINTBEGIN(bugprone-unchecked-optional-access): value() throws, which fails the test
namespace ada::test {
namespace {

using Outcome = Diff::Outcome;

void add_calls(Run& run, const std::string& op, Phase phase, std::int64_t count, Nanos self) {
  OpTable::Entry entry{.phase = phase};
  entry.count = count;
  entry.self = self;
  run.ops.add({op, "event"}, entry);
  run.spans += count;
}

// Computing, communication and free time, and the host's time if known, in ms.
using StepTimes = std::vector<std::array<Nanos, 4>>;

DeviceWork work_of_steps(const StepTimes& steps) {
  DeviceWork work{Budget()};
  const auto breakdown = std::make_shared<TimeBreakdown>(Budget());
  breakdown->has_steps = true;
  breakdown->devices = {0};
  breakdown->iterations[0] = std::make_shared<SpillArray<Iteration>>(Budget(), Budget::Cache::results);
  breakdown->kinds = {{.count = std::ssize(steps)}};
  for (StepNumber number = 0; const auto& [computing, communication, free, host] : steps) {
    const TimeParts time{computing * millisecond, communication * millisecond, free * millisecond};
    if (host > 0) work.steps.push_back({.step = number, .host = host * millisecond});
    breakdown->iterations[0]->push_back({.number = number++, .duration = time.total(), .time = time});
    breakdown->whole.add(time);
  }
  const TimeParts& whole = breakdown->whole;
  work.kernels.push_back({.type = "MatMul", .calls = {std::ssize(steps), whole.computing}});
  const IterationKind kind = IterationKind::unknown;
  breakdown->rows = {{0, kind, TimePart::computing, "matmul", "MatMul", whole.computing},
                     {0, kind, TimePart::communication, category::unsplit, "allReduce", whole.communication},
                     {0, kind, TimePart::free, category::host, "train.py(9): load", whole.free}};
  work.breakdown = breakdown;
  return work;
}

Run captured_run(const std::vector<StepTimes>& ranks) {
  Run run{
      .format = "kernels", .is_about_device = true, .inputs = std::ssize(ranks), .dumps = std::ssize(ranks)};
  IterationTimes times{Budget()};
  for (std::int64_t rank = 0; const StepTimes& steps : ranks) {
    add_calls(run, "MatMul", Phase::compute, 1, millisecond);
    run.add(rank++, work_of_steps(steps), times);
  }
  run.spreads = std::move(times).finish();
  return run;
}

Run logged_run(Nanos busy) {
  Run run{.format = "ge", .inputs = 1, .dumps = 1};
  add_calls(run, "Add", Phase::tiling, 1, busy);
  return run;
}

Diff gated(const Run& before, const Run& after, GateOptions options = {}) {
  options.limit = 0.05;
  return diff_runs(before, after, options);
}

}  // namespace

TEST_CASE("a change is split into the number of calls and their speed") {
  Run before;
  Run after;
  add_calls(before, "Add", Phase::tiling, 2, 200);
  add_calls(after, "Add", Phase::tiling, 5, 550);
  add_calls(after, "Sync", Phase::wait, 1, 900);
  const Comparison all = compare(before.ops, after.ops);
  CHECK(all.changes.at(0).cause() == "new");
  CHECK(std::vector{all.changes.at(1).from_count(), all.changes.at(1).from_speed()} ==
        std::vector<Nanos>{300, 50});
  CHECK(all.busy.growth() == 1.75);
  CHECK(compare_busy(before.ops, after.ops).changes.size() == 1);
}

TEST_CASE("a host stall fails the gate on step time, and is traced to its line") {
  const Diff diff = gated(captured_run({{{50, 30, 20}}}), captured_run({{{50, 30, 220}}}));
  CHECK(diff.outcome() == Outcome::failed);
  CHECK(diff.verdict() ==
        "A step is slower by 200.0%: 100 ms → 300 ms. The largest increase is in idle time (+200 ms), above "
        "all "
        "in train.py(9): load (waiting for the host) (+200 ms).");
}

TEST_CASE("the gate on computing passes noise in communication, and fails growth that waiting hides") {
  const Run before = captured_run({{{50, 50, 0}}});
  CHECK(gated(before, captured_run({{{50, 90, 0}}}), {.measure = Measure::computing}).outcome() ==
        Outcome::passed);
  CHECK(gated(before, captured_run({{{75, 25, 0}}}), {.measure = Measure::computing}).outcome() ==
        Outcome::failed);
}

TEST_CASE("the median step counts, of two the longer, and a change within the spread is called so") {
  const Run before = captured_run({{{900, 0, 0}, {90, 5, 0}, {95, 5, 0}, {100, 5, 0}, {90, 0, 0}}});
  const Diff noise = gated(before, captured_run({{{95, 5, 0}, {99, 5, 0}}}));
  CHECK(std::vector{noise.judged.before, noise.judged.after} ==
        std::vector{100 * millisecond, 104 * millisecond});
  CHECK(contains(noise.verdict(), "within the spread"));
  CHECK(contains(noise.spread_text(), "leaves out the fastest and the slowest fifth"));
  CHECK_FALSE(gated(before, captured_run({{{120, 5, 0}}})).iterations.value().is_within_spread());
}

TEST_CASE("steps that are all slower are no noise, however much they vary") {
  const Diff diff = gated(captured_run({{{76, 0, 0}, {77, 0, 0}, {78, 0, 0}}}),
                          captured_run({{{100, 0, 0}, {115, 0, 0}, {166, 0, 0}}}));
  CHECK_FALSE(diff.iterations.value().is_within_spread());
  CHECK(contains(diff.verdict(), "The largest increase is in computing"));
}

TEST_CASE("one slow step passes the gate, and two fail it by the mean") {
  const Run before = captured_run({StepTimes(5, {100, 0, 0})});
  StepTimes steps(5, {100, 0, 0});
  steps[1] = {180, 0, 0};
  CHECK(gated(before, captured_run({steps})).outcome() == Outcome::passed);
  steps[3] = {140, 0, 0};
  for (const Measure measure : {Measure::step, Measure::computing}) {
    const Diff diff = gated(before, captured_run({steps}), {.measure = measure});
    CHECK(diff.outcome() == Outcome::failed);
    CHECK(contains(diff.verdict(), "grew by 10.0%: 100 ms → 110 ms, without the slowest one."));
  }
}

TEST_CASE("with a single step, the host's time before the first kernel counts too") {
  const Diff diff = gated(captured_run({{{50, 0, 0, 60}}}), captured_run({{{50, 0, 0, 90}}}));
  CHECK(diff.judged.after == 50 * millisecond);
  CHECK(diff.outcome() == Outcome::failed);
  CHECK(contains(diff.verdict(), "on the host grew by 50.0%: 60 ms → 90 ms"));
  CHECK(gated(captured_run({{{50, 0, 0}}}), captured_run({{{50, 0, 0, 90}}})).outcome() == Outcome::passed);
}

TEST_CASE("more iterations than the budget holds are summarised exactly") {
  IterationTimes times({.memory = 8 << 20});
  constexpr Nanos count = 100'000;
  for (Nanos i = 0; i < count; ++i) times.add(0, {}, (i * 7) % count);
  const Spread spread = std::move(times).finish().at({});
  CHECK(std::vector{spread.count, spread.low, spread.median, spread.high} ==
        std::vector<Nanos>{count, 20'000, 50'000, 79'999});
}

TEST_CASE("in a job, the rank that grew is named, though the others only wait longer") {
  const StepTimes usual{{50, 10, 0}};
  const StepTimes waiting{{50, 40, 0}};
  const Run slow = captured_run({waiting, waiting, {{80, 10, 0}}, waiting});
  const Run healthy = captured_run({usual, usual, usual, usual});
  CHECK(contains(gated(healthy, slow).verdict(), "The computing of rank 2 grew most (+30 ms)"));
  CHECK(gated(slow, healthy)
            .verdict()
            .ends_with("The computing of rank 2 fell most (-30 ms), above all in MatMul (-30 ms)."));
  CHECK(gated(healthy, slow, {.measure = Measure::computing}).judged.after == 80 * millisecond);
  CHECK(gated(healthy, captured_run({usual, usual, usual})).outcome() == Outcome::undecided);
}

TEST_CASE("a gate does not pass because it cannot judge") {
  const auto reason = [](const Diff& diff) { return diff.obstacle.value().reason; };
  CHECK(reason(gated(logged_run(100), {.format = "ge"})) == "AFTER has no spans");
  CHECK(reason(gated({.filtered_out = 3}, logged_run(100))) == "the filter keeps nothing of BEFORE");
  CHECK(contains(reason(gated(logged_run(100), captured_run({{{1, 0, 0}}}))), "different formats"));
  CHECK(contains(reason(gated(logged_run(100), logged_run(100), {.measure = Measure::step})),
                 "need a capture"));
  CHECK(reason(gated(logged_run(0), logged_run(0))) == "neither side has any busy time");

  Run cut = logged_run(100);
  cut.is_cut = true;
  CHECK(gated(logged_run(100), cut).outcome() == Outcome::undecided);
  CHECK(gated(logged_run(100), cut, {.allows_incomplete = true}).outcome() == Outcome::passed);
  CHECK(gated(logged_run(50), cut).outcome() == Outcome::failed);
  CHECK(gated(cut, cut).outcome() == Outcome::passed);
}

}  // namespace ada::test
// NOLINTEND(bugprone-unchecked-optional-access)
