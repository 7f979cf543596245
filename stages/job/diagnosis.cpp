#include "stages/job/diagnosis.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace ada {
namespace {

using KindAndDoubt = std::pair<Diagnosis::Kind, Diagnosis::Doubt>;

KindAndDoubt sure_of(Diagnosis::Kind kind) { return {kind, Diagnosis::Doubt::unexplained}; }
KindAndDoubt unsure_for(Diagnosis::Doubt doubt) { return {Diagnosis::Kind::unsure, doubt}; }

bool compares_stages(const Lateness& job, const Straggler& straggler) {
  const Lateness::Rank& own = job.ranks[straggler.rank];
  const Lateness::Rank& other = job.ranks[straggler.reference];
  return own.stage && other.stage && own.stage != other.stage;
}

// The time of the calls that one capture may have more only because it begins and ends elsewhere.
Nanos calls_by_chance(const Lateness& job, const Straggler& straggler) {
  const Nanos most = straggler.reference_time.own_computing() / 4;
  if (job.has_uneven_cuts()) return most;
  if (job.steps.empty() || !job.steps.front().empty()) return 0;
  return std::min(most / 2, std::abs(straggler.time.span - straggler.reference_time.span)) * 2;
}

KindAndDoubt why_it_computes_longer(const Lateness& job, const Straggler& straggler,
                                    const KernelDifference& kernels, bool has_kernels) {
  constexpr double least_slowdown = 1.05;  // healthy cards differ by nearly this much
  const Nanos usual = straggler.reference_time.own_computing();
  if (straggler.time.own_computing() < scaled(usual, least_slowdown))
    return unsure_for(Diagnosis::Doubt::noise);
  const Lateness::Rank& rank = job.ranks[straggler.rank];
  const bool is_of_stages = compares_stages(job, straggler);
  if (!has_kernels) {
    const bool has_company = std::ranges::any_of(
        straggler.nearly_as_late, [&](std::size_t other) { return job.ranks[other].stage == rank.stage; });
    return is_of_stages && has_company ? sure_of(Diagnosis::Kind::heavy_stage)
                                       : unsure_for(Diagnosis::Doubt::no_kernels);
  }
  const Nanos more_work = kernels.total() - kernels.slower;
  if (kernels.slower > more_work) {
    if (straggler.is_within_spread || kernels.slowdown < least_slowdown)
      return unsure_for(Diagnosis::Doubt::noise);
    // The card of a rank that stands in says nothing of this one's.
    if (straggler.example != straggler.rank) return unsure_for(Diagnosis::Doubt::no_kernels);
    return kernels.has_shapes ? sure_of(Diagnosis::Kind::slow_card) : unsure_for(Diagnosis::Doubt::no_shapes);
  }
  if (kernels.more_calls > more_work / 2 && kernels.more_calls < calls_by_chance(job, straggler))
    return unsure_for(Diagnosis::Doubt::noise);
  // Hot experts are no fault of the stage that they are in.
  if (is_of_stages && kernels.more_data <= more_work / 2) return sure_of(Diagnosis::Kind::heavy_stage);
  if (!rank.stage && job.has_point_to_point && kernels.other_kernels > more_work / 2)
    return sure_of(Diagnosis::Kind::heavy_stage);
  if (straggler.is_within_spread) return unsure_for(Diagnosis::Doubt::noise);
  if (kernels.other_shapes > more_work / 2 && !kernels.are_shapes_larger)
    return unsure_for(Diagnosis::Doubt::unlike_shapes);
  return sure_of(Diagnosis::Kind::more_work);
}

}  // namespace

Diagnosis diagnose(const Lateness& job, const Straggler& straggler, Nanos noise,
                   std::span<const KernelTime> usual, std::span<const KernelTime> own) {
  using Cause = Straggler::Cause;
  const Lateness::Rank& rank = job.ranks[straggler.rank];
  const bool has_kernels = !usual.empty() && !own.empty();
  Diagnosis diagnosis;
  if (has_kernels) {
    const auto factor = [&](const TimeSplit& shared, std::size_t place) {
      const Nanos whole = job.ranks[place].time.computing;
      return whole == 0 ? 1 : fraction(shared.computing, whole);
    };
    diagnosis.kernels = compare_kernels(usual, factor(straggler.reference_time, straggler.reference), own,
                                        factor(straggler.time, straggler.rank));
  }

  KindAndDoubt answer = unsure_for(Diagnosis::Doubt::unexplained);
  const bool works_longer = straggler.excess_work > noise;
  if (straggler.cause == Cause::link) {
    answer = sure_of(Diagnosis::Kind::slow_link);
  } else if (straggler.cause == Cause::computing && works_longer) {
    answer = why_it_computes_longer(job, straggler, diagnosis.kernels, has_kernels);
  } else if (rank.late - rank.late_at_start <= noise) {
    answer = unsure_for(Diagnosis::Doubt::first_collective);
  } else if (straggler.cause == Cause::free && works_longer) {
    const Nanos more_free = straggler.time.free - straggler.reference_time.free;
    const bool is_slight =
        more_free <= noise / 2 || (straggler.is_within_spread && more_free < straggler.reference_time.free);
    answer = is_slight ? unsure_for(Diagnosis::Doubt::noise) : sure_of(Diagnosis::Kind::slow_host);
  }
  std::tie(diagnosis.kind, diagnosis.doubt) = answer;

  if (diagnosis.kind == Diagnosis::Kind::heavy_stage && rank.stage) {
    diagnosis.saving = imbalance_of(job);
  } else if (diagnosis.kind != Diagnosis::Kind::unsure || diagnosis.doubt > Diagnosis::Doubt::noise) {
    diagnosis.saving = std::max(straggler.own_lateness, straggler.excess_work);
  }
  return diagnosis;
}

}  // namespace ada
