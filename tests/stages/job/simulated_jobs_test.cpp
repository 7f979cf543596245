#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "core/time/median.hpp"
#include "stages/breakdown/breakdown.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/job/matching/lateness_builder.hpp"
#include "stages/job/verdict/job_verdict.hpp"
#include "stages/model/device_work.hpp"
#include "tests/stages/job/job_simulator.hpp"
#include "tests/stages/job/made_job.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

// Stands in for a capture's own search for stalls. e2e/batch/job_stalls_test.cpp runs the real one.
std::shared_ptr<TimeBreakdown> stalls_in(const SimulatedRank& rank) {
  std::vector<Stall> waits;
  std::map<StepNumber, Nanos> longest_waits;
  std::map<int, Window> iterations;
  Stall wait{.start = rank.tasks.front().start};
  for (Nanos end = wait.start; const SimulatedTask& task : rank.tasks) {
    wait.free += task.start - std::exchange(end, task.start + task.duration);
    iterations.try_emplace(task.iteration, Window{task.start, end}).first->second.to = end;
    if (!task.group.empty() || task.name.starts_with("MoeDistribute")) continue;
    wait.duration = task.start - wait.start;
    longest_waits[wait.iteration] = std::max(longest_waits[wait.iteration], wait.duration);
    waits.push_back(std::exchange(wait, {.iteration = task.iteration, .start = end}));
  }
  auto breakdown = std::make_shared<TimeBreakdown>(Budget());
  if (iterations.size() < 3) return breakdown;
  std::vector<Nanos> longest;
  std::vector<Nanos> durations;
  for (const auto& [number, window] : iterations) {
    longest.push_back(longest_waits[number]);
    durations.push_back(window.to - window.from);
  }
  const Nanos usual = median_of(longest);
  const Nanos least = std::max(5 * usual, usual + (median_of(durations) / 2));
  for (const Stall& one : waits) {
    if (one.duration >= least) breakdown->stalls.push_back(one);
  }
  return breakdown;
}

void fill_work(const SimulatedRank& rank, DeviceWork& work) {
  work.job = rank.facts;
  work.breakdown = stalls_in(rank);
  std::map<std::pair<std::string_view, std::string_view>, Amount> kernels;
  for (const SimulatedTask& task : rank.tasks) {
    if (!work.steps.empty()) work.steps.back().span = task.start - work.steps.back().start;
    if (work.steps.empty() || work.steps.back().step != task.step)
      work.steps.push_back({.step = task.step, .start = task.start});
    StepTime& step = work.steps.back();
    step.span = task.start + task.duration - step.start;
    (task.group.empty() ? step.computing : step.communication) += task.duration;
    if (task.group.empty()) kernels[{task.name, task.shapes}].add({1, task.duration});
    if (task.group.empty() && !task.name.starts_with("MoeDistribute")) continue;
    Collective op{.start = task.start,
                  .duration = task.duration,
                  .group = work.names.intern(task.group),
                  .step = task.step};
    work.set_name(op, capture::parse_collective_name(task.name));
    (task.group.empty() ? work.exchanges : work.collectives).push_back(op);
  }
  for (StepTime& step : work.steps) step.free = step.span - step.computing - step.communication;
  for (const auto& [key, calls] : kernels)
    work.kernels.push_back({.type = key.first, .input_shapes = key.second, .calls = calls});
}

Job judged(const SimulatedJob& simulated) {
  const Budget budget;
  std::deque<DeviceWork> works;
  LatenessBuilder builder(budget);
  Job job{.is_about_device = true};
  std::vector<std::int64_t> numbers;
  for (const SimulatedRank& rank : simulated.ranks) {
    fill_work(rank, works.emplace_back(budget));
    const RankWork work = rank_work_of(works.back());
    builder.survey(work, ops_of(own_kernels_of(works.back())));
    job.ranks.push_back(
        {{.dumps = 1, .wall = work.total().span, .busy = work.total().computing}, std::ssize(numbers)});
    numbers.push_back(job.ranks.back().rank);
  }
  builder.set_ranks(numbers);
  for (std::size_t rank = 0; rank < works.size(); ++rank) {
    builder.add(rank, rank_work_of(works[rank]), ops_of(own_kernels_of(works[rank])));
    for_each_batch(works[rank], [&](const CollectiveBatch& batch) { builder.add(rank, batch); });
  }
  job.find_median_and_busiest();
  job.set_lateness(std::move(builder).finish(job.median_wall()));
  diagnose(job, [&](std::size_t rank) { return RankDetails{.kernels = own_kernels_of(works[rank])}; });
  return job;
}

bool names_the_fault(const JobVerdict& verdict, Fault fault, const SimulatedJob& job) {
  const std::vector<std::int64_t>& culprits = job.culprits;
  if (fault == Fault::stalls)
    return verdict.kind == "stalls" && verdict.ranks == culprits &&
           std::abs(verdict.saving.value_or(0) - job.stalled) < job.stalled / 20;
  // A host that pauses in only one step may be long enough for a stall.
  if (fault == Fault::host_stall && verdict.kind == "stalls") return verdict.ranks == culprits;
  using enum RankFault;
  constexpr std::array by_fault{unsure, slow_card, slow_host, slow_link, more_work, more_work, heavy_stage};
  if (verdict.diagnosis != by_fault[static_cast<std::size_t>(fault)]) return false;
  // Any rank of a tensor group with more tokens stands for the group.
  if (fault == Fault::more_tokens) return std::ranges::includes(culprits, verdict.ranks);
  return std::ranges::is_permutation(culprits, verdict.ranks);
}

// ADA_PA_SEED tries other jobs.
std::uint64_t first_job_seed() {
  const char* seed = std::getenv("ADA_PA_SEED");  // NOLINT(concurrency-mt-unsafe): no thread changes it
  return seed == nullptr ? 0 : std::stoull(seed) * 10'000;
}

}  // namespace

TEST_CASE("the rank and the kind of a planted fault are right in at least 95 of 100 simulated jobs") {
  int right = 0;
  for (std::uint64_t seed = first_job_seed(); seed < first_job_seed() + 100; ++seed) {
    const auto fault = static_cast<Fault>(1 + (seed % 7));
    const SimulatedJob job = simulate_job(seed, fault);
    const JobVerdict verdict = verdict_of(judged(job));
    const bool is_right = names_the_fault(verdict, fault, job);
    right += is_right ? 1 : 0;
    if (!is_right)
      MESSAGE("seed ", seed, ", fault ", static_cast<int>(fault), " of rank ", job.culprits[0], ": ",
              verdict.text);
  }
  MESSAGE(right, " are right");
  CHECK(right >= 95);
}

TEST_CASE(
    "at most 2 of 100 healthy simulated jobs have someone blamed, though many have a rank that is late") {
  int blamed = 0;
  int with_late_rank = 0;
  for (std::uint64_t seed = first_job_seed() + 1000; seed < first_job_seed() + 1100; ++seed) {
    const Job job = judged(simulate_job(seed, Fault::none));
    const JobVerdict verdict = verdict_of(job);
    if (!verdict.culprit.empty()) MESSAGE("seed ", seed, ": ", verdict.text);
    blamed += verdict.culprit.empty() ? 0 : 1;
    const auto is_late = [&](const Lateness::Rank& rank) { return rank.late > job.lateness->noise; };
    with_late_rank += job.lateness && std::ranges::any_of(job.lateness->ranks, is_late) ? 1 : 0;
  }
  MESSAGE(blamed, " are blamed, and ", with_late_rank, " have a late rank");
  CHECK(blamed <= 2);
  CHECK(with_late_rank > 20);
}

TEST_CASE("every op of a simulated job with steps finds its partners, across any number of stages") {
  int long_pipelines = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const SimulatedJob simulated = simulate_job(seed, Fault::heavy_stage);
    if (simulated.ranks[0].tasks[0].step < 0) continue;
    const Lateness lateness = judged(simulated).lateness.value_or(Lateness());
    long_pipelines += lateness.stages().size() > 2 ? 1 : 0;
    CHECK(lateness.unmatched == 0);
  }
  CHECK(long_pipelines > 5);
}

}  // namespace ada::test
