#include "stages/job/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/text/text.hpp"
#include "stages/job/job.hpp"

namespace ada {
namespace {

// Healthy cards differ by nearly this factor.
constexpr double least_slowdown = 1.05;
// Captures that begin and end at different ops may differ by this share of their computing.
constexpr double largest_cut_share = 0.25;

bool is_most_of(Nanos part, Nanos whole) { return part > whole / 2; }

class Diagnoser {
 public:
  // The job has a late rank.
  Diagnoser(const Job& job, bool has_kernels) : job_(job), has_kernels_(has_kernels) {}

  [[nodiscard]] Diagnosis run() const {
    using enum Straggler::Cause;
    if (straggler_.cause == link) return {RankFault::slow_link};
    if (rank_.lost_records || reference_.lost_records)
      return {.evidence =
                  fmt::format("The capture of rank {} lost device records, so its times do not compare.",
                              (rank_.lost_records ? rank_ : reference_).rank)};
    if (straggler_.delay > 0 && straggler_.cause == computing) return for_computing();
    if (straggler_.delay > 0 && straggler_.cause == free) return for_idle_time();
    if (rank_.late - rank_.late_at_start <= lateness_.noise)
      return {.evidence =
                  "It was late only at its first collective, so its profiler may only have started later. "
                  "Profile more steps."};
    if (straggler_.cause == late_start)
      return {.evidence = "Its profiler may only have started later. Profile more steps."};
    return {.evidence = "Its capture does not show why."};
  }

 private:
  static Diagnosis within_noise() { return {.evidence = "Healthy ranks differ about as much."}; }

  [[nodiscard]] Diagnosis card_or_work(std::string_view reason) const {
    return {RankFault::unsure, fmt::format("This may be a slow card or more work: {}.", reason),
            fmt::format(
                "Profile rank {} and rank {} with their kernels' shapes, to tell a slow card from more work",
                rank_.rank, reference_.rank)};
  }

  [[nodiscard]] Diagnosis for_idle_time() const {
    const Nanos usual = straggler_.reference_time.idle();
    const Nanos extra = straggler_.time.idle() - usual;
    if (extra <= lateness_.noise || (straggler_.is_within_spread && extra < usual)) return within_noise();
    const std::string look = fmt::format("Run ada-pa on the capture of rank {} to see its gaps", rank_.rank);
    if (job_.free_difference.empty())
      return {RankFault::slow_host, "Its host is probably slow. Timelines of both ranks would show where.",
              fmt::format("Check the CPU load and core binding of rank {}, and profile it with CPU activity",
                          rank_.rank)};
    const auto [place, cause] = split_free_label(job_.free_difference.front().name);
    const std::string time = duration_text(job_.free_difference.front().delta());
    if (cause == "launched")
      return {RankFault::unsure,
              fmt::format("The extra idle time ({}) came after its kernels were launched.", time), look};
    if (cause == "unlinked")
      return {RankFault::unsure, "The capture does not show what it waited for.", look};
    if (place.empty()) return {RankFault::slow_host, "Its host is slow.", look};
    return {RankFault::slow_host, fmt::format("Its host is slow, most of all in {} (+{}).", place, time),
            fmt::format("Find out why {} takes longer on rank {}", place, rank_.rank)};
  }

  // The time of the calls that one capture may have more only because it begins and ends elsewhere.
  [[nodiscard]] Nanos calls_by_chance() const {
    const Nanos most = scaled(straggler_.reference_time.own_computing(), largest_cut_share);
    if (lateness_.has_uneven_cuts()) return most;
    if (lateness_.steps.empty() || !lateness_.steps.front().empty()) return 0;
    return std::min(most / 2, std::abs(straggler_.time.span - straggler_.reference_time.span)) * 2;
  }

  [[nodiscard]] Diagnosis for_computing() const {
    if (straggler_.time.own_computing() < scaled(straggler_.reference_time.own_computing(), least_slowdown))
      return within_noise();
    if (!has_kernels_)
      return straggler_.source == RankDelay::Source::stage && !straggler_.nearly_as_late.empty()
                 ? heavy_stage()
                 : card_or_work("a capture has no kernels");
    const Nanos more_work = kernels_.more_work();
    if (kernels_.slower > more_work) return for_slower_kernels();
    if (is_most_of(kernels_.more_calls, more_work) && kernels_.more_calls < calls_by_chance())
      return within_noise();
    // Hot experts are no fault of the stage that they are in.
    if (rank_.stage && reference_.stage && rank_.stage != reference_.stage &&
        !is_most_of(kernels_.more_data, more_work))
      return heavy_stage();
    if (!rank_.stage && lateness_.has_point_to_point && is_most_of(kernels_.other_kernels, more_work))
      return heavy_stage();
    if (straggler_.is_within_spread) return within_noise();
    if (is_most_of(kernels_.other_shapes, more_work) && !kernels_.are_shapes_larger)
      return card_or_work("the two ranks share too few shapes");
    return for_more_work();
  }

  [[nodiscard]] Diagnosis for_slower_kernels() const {
    if (straggler_.is_within_spread || kernels_.slowdown < least_slowdown) return within_noise();
    // The card of a rank that stands in says nothing of this one's.
    if (straggler_.example != straggler_.rank) return card_or_work("its capture has no kernels");
    if (!kernels_.has_shapes) return card_or_work("the captures have no shapes");
    return {RankFault::slow_card,
            fmt::format("Its card is slow: the same kernels on the same shapes take {} longer.",
                        percent_text(kernels_.slowdown - 1)),
            fmt::format("Check the card of rank {}: its clock, its temperature and what else runs on it",
                        rank_.rank)};
  }

  [[nodiscard]] Diagnosis for_more_work() const {
    const Nanos most =
        std::max({kernels_.more_calls, kernels_.other_shapes, kernels_.more_data, kernels_.other_kernels});
    const auto because = [&](std::string_view evidence, std::string_view what) {
      return Diagnosis{RankFault::more_work, fmt::format("It has more work: {}.", evidence),
                       fmt::format("Balance the {} between rank {} and the other ranks", what, rank_.rank)};
    };
    if (most == kernels_.more_data)
      return because(
          fmt::format("the time of {} can depend on its data, as with hotter experts or longer sequences",
                      kernels_.data_type),
          "experts or sequences");
    if (most == kernels_.other_shapes)
      return because("its kernels have larger shapes, as with more tokens", "tokens");
    if (most == kernels_.more_calls) return because("it calls the same kernels more often", "batches");
    return because(fmt::format("it runs kernels that rank {} does not", reference_.rank), "work");
  }

  // What the heavy stage has that the other lacks.
  [[nodiscard]] std::string stage_evidence() const {
    constexpr double least_part_share = 0.1;
    Nanos whole = 0;
    for (const Change& part : job_.part_difference)
      whole = saturating_add(whole, std::max<Nanos>(0, part.delta()));
    std::vector<std::string> parts;
    Nanos named = 0;
    for (const Change& part : job_.part_difference) {
      if (part.name == "other" || fraction(part.delta(), whole) < least_part_share) continue;
      parts.push_back("the " + part.name);
      named = saturating_add(named, part.delta());
    }
    std::ranges::sort(parts);
    if (is_most_of(named, whole)) return fmt::format("The extra time is in {}.", fmt::join(parts, " and "));
    if (kernels_.changes.empty()) return {};
    if (is_most_of(kernels_.more_calls, kernels_.more_work()))
      return "It calls the same kernels more often, as with more layers.";
    const Change& largest = kernels_.changes.front();
    return fmt::format("The largest difference is {}{} (+{}).", largest.name,
                       largest.detail.empty() ? "" : fmt::format(" [{}]", largest.detail),
                       duration_text(largest.delta()));
  }

  [[nodiscard]] Diagnosis heavy_stage() const {
    return {RankFault::heavy_stage, stage_evidence(),
            rank_.stage ? fmt::format("Move layers from stage {} to the other stages", *rank_.stage)
                        : fmt::format("If rank {} is a pipeline stage, give it fewer layers", rank_.rank)};
  }

  const Job& job_;
  bool has_kernels_;
  const Lateness& lateness_ = job_.lateness.value();
  const Straggler& straggler_ = job_.late_rank.value();
  const KernelDifference& kernels_ = job_.kernel_difference;
  const Lateness::Rank& rank_ = lateness_.ranks[straggler_.rank];
  const Lateness::Rank& reference_ = lateness_.ranks[straggler_.reference];
};

void put_excess_first(auto& changes) { std::ranges::stable_sort(changes, std::greater<>(), &Change::delta); }

void set_differences(Job& job, std::size_t straggler, const RankDetails& usual, const RankDetails& own) {
  if (!job.lateness || (!usual.ops.entries().empty() && !own.ops.entries().empty())) {
    job.difference = compare_busy(usual.ops, own.ops);
    job.computing_difference =
        compare(times_in(Phase::compute, usual.ops), times_in(Phase::compute, own.ops));
  }
  if (!usual.free_time.empty() && !own.free_time.empty())
    job.free_difference = compare(usual.free_time, own.free_time);
  if (!usual.parts.empty() && !own.parts.empty()) job.part_difference = compare(usual.parts, own.parts);
  // A device's time in communication says that it waited, and not why it is late.
  if (job.lateness)
    std::erase_if(job.difference.changes,
                  [](const OpChange& one) { return one.phase == Phase::communication; });
  if (job.is_about_device) job.difference.busy = {job.ranks[job.reference()].busy, job.ranks[straggler].busy};
  put_excess_first(job.difference.changes);
  put_excess_first(job.computing_difference);
  put_excess_first(job.free_difference);
}

}  // namespace

void diagnose(Job& job, const std::function<RankDetails(std::size_t)>& details_of) {
  const std::optional<std::size_t> straggler = job.straggler();
  if (!straggler) return;
  const RankDetails usual = details_of(job.reference());
  const RankDetails own = details_of(job.late_rank ? job.late_rank->example : *straggler);
  set_differences(job, *straggler, usual, own);
  if (!job.lateness || !job.late_rank) return;

  const Straggler& late = *job.late_rank;
  const auto factor = [&](const TimeSplit& shared, std::size_t index) {
    const Nanos whole = job.lateness->ranks[index].time.computing;
    return whole == 0 ? 1 : fraction(shared.computing, whole);
  };
  const bool has_kernels = !usual.kernels.empty() && !own.kernels.empty();
  if (has_kernels) {
    job.kernel_difference = compare_kernels(usual.kernels, factor(late.reference_time, late.reference),
                                            own.kernels, factor(late.time, late.rank));
  }
  job.diagnosis = Diagnoser(job, has_kernels).run();
}

}  // namespace ada
