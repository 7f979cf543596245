#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "stages/job/matching/lateness_builder.hpp"
#include "stages/job/verdict/job_verdict.hpp"
#include "stages/model/device_work.hpp"
#include "tests/stages/job/job_simulator.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

void fill_work(const SimulatedRank& rank, DeviceWork& work) {
  work.job = rank.facts;
  std::map<std::pair<std::string, std::string>, Durations> kernels;
  for (const SimulatedTask& task : rank.tasks) {
    if (!work.steps.empty()) work.steps.back().span = task.start - work.steps.back().start;
    if (work.steps.empty() || work.steps.back().step != task.step)
      work.steps.push_back({.step = task.step, .start = task.start});
    StepTime& step = work.steps.back();
    step.span = task.start + task.duration - step.start;
    (task.group.empty() ? step.computing : step.communication) += task.duration;
    if (task.group.empty()) kernels[{task.name, task.shapes}].add(task.duration);
    if (task.group.empty() && !task.name.starts_with("MoeDistribute")) continue;
    Collective op{.start = task.start,
                  .duration = task.duration,
                  .group = work.names.intern(task.group),
                  .step = task.step};
    work.set_name(op, task.name);
    (task.group.empty() ? work.exchanges : work.collectives).push_back(op);
  }
  for (StepTime& step : work.steps) step.free = step.span - step.computing - step.communication;
  for (const auto& [key, durations] : kernels)
    work.kernels.push_back({.type = key.first, .input_shapes = key.second, .durations = durations});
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
    builder.survey(work);
    job.ranks.push_back(
        {{.dumps = 1, .wall = work.total().span, .busy = work.total().computing}, std::ssize(numbers)});
    numbers.push_back(job.ranks.back().rank);
  }
  builder.set_ranks(numbers);
  for (std::size_t rank = 0; rank < works.size(); ++rank) {
    builder.add(rank, rank_work_of(works[rank]), 1);
    for_each_batch(works[rank], [&](const CollectiveBatch& batch) { builder.add(rank, batch); });
  }
  job.weigh_ranks();
  const Lateness& lateness = job.lateness.emplace(std::move(builder).finish());
  job.bottleneck = find_bottleneck(lateness, job.median_wall());
  if (const auto& late = job.bottleneck.straggler) {
    job.diagnosis = diagnose(lateness, *late, job.bottleneck.noise, own_kernels_of(works[late->reference]),
                             own_kernels_of(works[late->example]));
  }
  return job;
}

bool names_the_fault(const JobVerdict& verdict, Fault fault, const std::vector<std::int64_t>& culprits) {
  using enum Diagnosis::Kind;
  constexpr std::array by_fault{unsure, slow_card, slow_host, slow_link, more_work, more_work, heavy_stage};
  if (verdict.diagnosis != by_fault[static_cast<std::size_t>(fault)]) return false;
  // Any rank of a tensor group with more tokens stands for the group.
  if (fault == Fault::more_tokens) return std::ranges::includes(culprits, verdict.ranks);
  return std::ranges::is_permutation(culprits, verdict.ranks);
}

}  // namespace

TEST_CASE("the rank and the kind of a planted fault are right in at least 95 of 100 simulated jobs") {
  int right = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto fault = static_cast<Fault>(1 + (seed % 6));
    const SimulatedJob job = simulate_job(seed, fault);
    const JobVerdict verdict = verdict_of(judged(job));
    const bool is_right = names_the_fault(verdict, fault, job.culprits);
    right += is_right ? 1 : 0;
    if (!is_right)
      MESSAGE("seed ", seed, ", fault ", static_cast<int>(fault), " of rank ", job.culprits[0], ": ",
              verdict.headline);
  }
  MESSAGE(right, " are right");
  CHECK(right >= 95);
}

TEST_CASE(
    "at most 2 of 100 healthy simulated jobs have someone blamed, though many have a rank that is late") {
  int blamed = 0;
  int with_late_rank = 0;
  for (std::uint64_t seed = 1000; seed < 1100; ++seed) {
    const Job job = judged(simulate_job(seed, Fault::none));
    const JobVerdict verdict = verdict_of(job);
    if (!verdict.culprit.empty()) MESSAGE("seed ", seed, ": ", verdict.headline);
    blamed += verdict.culprit.empty() ? 0 : 1;
    const auto is_late = [&](const Lateness::Rank& rank) { return rank.late > job.bottleneck.noise; };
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
