#include "stages/diff/gate.hpp"

#include <array>
#include <string>
#include <vector>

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

// Computing, communication and free time, in ms.
using StepTimes = std::vector<std::array<Nanos, 3>>;

Run captured_run(const std::vector<StepTimes>& ranks) {
  Run run{
      .format = "kernels", .is_about_device = true, .inputs = std::ssize(ranks), .dumps = std::ssize(ranks)};
  for (std::int64_t rank = 0; const StepTimes& steps : ranks) {
    DeviceWork work{Budget()};
    Run own;
    work.kernels = {{.type = "MatMul"}};
    work.free_time = {{.cause = FreeCause::not_issued, .source = "train.py(9): load"}};
    for (const auto& [computing, communication, free] : steps) {
      work.steps.push_back({.step = std::ssize(work.steps),
                            .span = (computing + communication + free) * millisecond,
                            .computing = computing * millisecond,
                            .communication = communication * millisecond,
                            .free = free * millisecond});
      add_calls(own, "MatMul", Phase::compute, 1, computing * millisecond);
      add_calls(own, "allReduce", Phase::communication, 1, communication * millisecond);
      work.kernels[0].durations.add(computing * millisecond);
      work.free_time[0].time += free * millisecond;
    }
    run.ops.add(own.ops);
    run.spans += own.spans;
    run.add(rank++, work, own.ops);
  }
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
  CHECK(all.growth() == 1.75);
  CHECK(compare_busy(before.ops, after.ops).changes.size() == 1);
}

TEST_CASE("a host stall fails the gate on step time, and is traced to its line") {
  const Diff diff = gated(captured_run({{{50, 30, 20}}}), captured_run({{{50, 30, 220}}}));
  CHECK(diff.outcome() == Outcome::failed);
  CHECK(diff.verdict() ==
        "A step is slower by 200.0%: 100 ms → 300 ms on the device, most of all in free time (+200 ms), and "
        "there in train.py(9): load (not_issued) (+200 ms).");
}

TEST_CASE("the gate on computing passes noise in communication, and fails growth that waiting hides") {
  const Run before = captured_run({{{50, 50, 0}}});
  CHECK(gated(before, captured_run({{{50, 90, 0}}}), {.measure = Measure::computing}).outcome() ==
        Outcome::passed);
  CHECK(gated(before, captured_run({{{75, 25, 0}}}), {.measure = Measure::computing}).outcome() ==
        Outcome::failed);
}

TEST_CASE("the median step counts, its components add up, and a change within the spread is called so") {
  const Run before = captured_run({{{900, 0, 0}, {90, 5, 0}, {95, 5, 0}, {100, 5, 0}, {90, 0, 0}}});
  const Diff noise = gated(before, captured_run({{{98, 5, 0}, {100, 5, 0}}}));
  CHECK(std::vector{noise.before, noise.after} == std::vector{100 * millisecond, 104 * millisecond});
  CHECK(contains(noise.verdict(), "within the spread"));
  Nanos sum = 0;
  for (const StepChange::Component& one : noise.steps.value().components) sum += one.delta();
  CHECK(sum == 4 * millisecond);
  CHECK_FALSE(gated(before, captured_run({{{120, 5, 0}}})).spreads()->holds_change());
}

TEST_CASE("steps that are all slower are no noise, however much they vary") {
  const Diff diff = gated(captured_run({{{76, 0, 0}, {77, 0, 0}, {78, 0, 0}}}),
                          captured_run({{{100, 0, 0}, {115, 0, 0}, {166, 0, 0}}}));
  CHECK_FALSE(diff.spreads()->holds_change());
  CHECK(contains(diff.verdict(), "most of all in computing"));
}

TEST_CASE("the host's span counts if both sides have it, and the wall time if one has no steps") {
  Run before = captured_run({{{50, 0, 0}, {50, 0, 0}}});
  Run after = before;
  for (RankStep& step : after.ranks[0].steps) step.host = 80 * millisecond;
  CHECK(gated(before, after).after == 50 * millisecond);
  for (RankStep& step : before.ranks[0].steps) step.host = 60 * millisecond;
  CHECK(gated(before, after).after == 80 * millisecond);
  before.ranks[0].steps = {{{.span = 90 * millisecond}}};
  CHECK(gated(before, after).after == 100 * millisecond);
  CHECK(contains(gated(before, after).warnings.at(0), "only one side has steps"));
}

TEST_CASE("in a job, the rank that grew is named, though the others only wait longer") {
  const StepTimes usual{{50, 10, 0}};
  const StepTimes waiting{{50, 40, 0}};
  const Run slow = captured_run({waiting, waiting, {{80, 10, 0}}, waiting});
  const Run healthy = captured_run({usual, usual, usual, usual});
  CHECK(contains(gated(healthy, slow).verdict(), "the computing of rank 2 grew most (+30 ms)"));
  CHECK(gated(slow, healthy)
            .verdict()
            .ends_with("the computing of rank 2 fell most (-30 ms), above all in MatMul (-30 ms)."));
  CHECK(gated(healthy, slow, {.measure = Measure::computing}).after == 80 * millisecond);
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
