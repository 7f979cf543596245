#include <algorithm>
#include <deque>
#include <numeric>

#include "stages/job/lateness_builder.hpp"
#include "stages/job/straggler.hpp"
#include "stages/model/device_work.hpp"
#include "tests/stages/job/job_simulator.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

void fill_work(const SimulatedRank& rank, DeviceWork& work) {
  work.job = rank.facts;
  for (const SimulatedTask& task : rank.tasks) {
    if (!work.steps.empty()) work.steps.back().span = task.start - work.steps.back().start;
    if (work.steps.empty() || work.steps.back().step != task.step)
      work.steps.push_back({.step = task.step, .start = task.start});
    StepTime& step = work.steps.back();
    step.span = task.start + task.duration - step.start;
    (task.group.empty() ? step.computing : step.communication) += task.duration;
    if (task.group.empty()) continue;
    Collective op{.duration = task.duration, .group = work.names.intern(task.group), .step = task.step};
    work.set_name(op, task.name);
    work.collectives.push_back(op);
  }
  for (StepTime& step : work.steps) step.free = step.span - step.computing - step.communication;
}

struct Judged {
  explicit Judged(const SimulatedJob& job) {
    const Budget budget;
    std::deque<DeviceWork> works;
    LatenessBuilder builder(budget);
    for (const SimulatedRank& rank : job.ranks) {
      fill_work(rank, works.emplace_back(budget));
      builder.survey(rank_work_of(works.back()));
    }
    std::vector<std::int64_t> numbers(works.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    builder.set_ranks(numbers);
    for (std::size_t rank = 0; rank < works.size(); ++rank) {
      builder.add(rank, rank_work_of(works[rank]), 1);
      for_each_batch(works[rank], [&](const CollectiveBatch& batch) { builder.add(rank, batch); });
    }
    lateness = std::move(builder).finish();
    holdup = find_holdup(lateness, lateness.ranks[works.size() / 2].time.span);
  }

  [[nodiscard]] bool names(Fault fault, const std::vector<std::int64_t>& culprits) const {
    if (fault == Fault::slow_link) {
      return holdup.kind == Holdup::Kind::link && holdup.link &&
             std::ranges::is_permutation(culprits, std::vector{holdup.link->from.rank, holdup.link->to.rank});
    }
    if (holdup.kind != Holdup::Kind::straggler || !holdup.straggler) return false;
    using enum Straggler::Cause;
    // A stall before a rank's very first task leaves no free time in its capture.
    const Straggler::Cause cause = holdup.straggler->cause;
    return holdup.straggler->nearly_as_late.empty() &&
           lateness.ranks[holdup.straggler->rank].rank == culprits.front() &&
           (fault == Fault::slow_kernels ? cause == computing : cause == free || cause == late_start);
  }

  // Whether the latest rank stands out, if inherited lateness counts too.
  [[nodiscard]] bool has_plainly_late_rank() const {
    std::vector<Nanos> late;
    late.reserve(lateness.ranks.size());
    for (const Lateness::Rank& rank : lateness.ranks) late.push_back(rank.late);
    std::ranges::sort(late);
    return late.back() - late[(late.size() - 1) / 2] > holdup.noise;
  }

  Lateness lateness;
  Holdup holdup;
};

}  // namespace

TEST_CASE("the rank and the kind of a planted fault are right in at least 95 of 100 simulated jobs") {
  int right = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto fault = static_cast<Fault>(1 + (seed % 3));
    const SimulatedJob job = simulate_job(seed, fault);
    const Judged judged(job);
    const bool is_right = judged.names(fault, job.culprits);
    right += is_right ? 1 : 0;
    if (!is_right)
      MESSAGE("seed ", seed, " of fault ", static_cast<int>(fault), " gives ", judged.holdup.kind_name());
  }
  MESSAGE(right, " are right");
  CHECK(right >= 95);
}

TEST_CASE("at most 2 of 100 healthy simulated jobs get a straggler, though many have a rank that is late") {
  int blamed = 0;
  int with_late_rank = 0;
  for (std::uint64_t seed = 1000; seed < 1100; ++seed) {
    const Judged judged(simulate_job(seed, Fault::none));
    blamed += judged.holdup.kind == Holdup::Kind::none && !judged.holdup.straggler ? 0 : 1;
    with_late_rank += judged.has_plainly_late_rank() ? 1 : 0;
  }
  MESSAGE(blamed, " are blamed, and ", with_late_rank, " have a late rank");
  CHECK(blamed <= 2);
  CHECK(with_late_rank > 20);
}

}  // namespace ada::test
