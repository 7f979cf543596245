#include "stages/advice/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text/text.hpp"

namespace ada {
namespace {

constexpr double notable_part_of_steps = 0.1;
constexpr double notable_part_of_pauses = 0.5;
constexpr double notable_part_of_free_time = 0.05;

void add_share_findings(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  const TimeOnDevices& whole = evidence.summary.whole;
  if (const double share = fraction(whole.communication, whole.span); share >= notable_part_of_steps) {
    findings.push_back({"exposed_communication",
                        fmt::format("{} of the time ({}) is communication that no computing overlaps",
                                    percent_text(share), duration_text(whole.communication)),
                        share});
  }
  const Nanos free =
      whole.free - (evidence.timeline == nullptr ? 0 : evidence.timeline->answers.in_unseen_graphs);
  if (const double share = fraction(free, whole.span); share >= notable_part_of_steps) {
    findings.push_back(
        {"device_free",
         fmt::format("the device is free for {} of the time ({}){}", percent_text(share), duration_text(free),
                     evidence.timeline == nullptr ? ": the capture's timeline would say why" : ""),
         share});
  }

  Nanos outside = 0;
  for (const KernelTotals& kernels : evidence.work->kernels) outside += kernels.outside_steps;
  if (const double share = fraction(outside, whole.span);
      share >= notable_part_of_free_time && !evidence.filter.options().steps) {
    findings.push_back({"outside_steps",
                        fmt::format("{} of kernels are of no step, as when launched before the profile "
                                    "began; the figures by step leave them out",
                                    duration_text(outside)),
                        share});
  }
}

// "3 ms in aten::item, at train.py(52): train"
std::string place_text(const FreeTime& line) {
  std::string text = fmt::format("{} {}", duration_text(line.time),
                                 line.call.empty() ? "outside any recorded call" : "in " + line.call);
  // A Python function may be its own source line.
  return line.call.ends_with(line.source) ? text : fmt::format("{}, at {}", text, line.source);
}

bool is_hosts(const FreeTime& line) {
  return line.cause == FreeCause::not_issued || line.cause == FreeCause::queued;
}

void add_long_gap(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  constexpr double notable_part = 1.0 / 3;
  const auto length = [](const Gap& gap) { return gap.end - gap.start; };
  const std::vector<Gap>& gaps = evidence.work->longest_gaps;
  const auto longest = std::ranges::max_element(gaps, {}, length);
  if (longest == gaps.end() || evidence.timeline->answers.in_unseen_graphs >= length(*longest)) return;
  const double share = fraction(length(*longest), evidence.summary.whole.span);
  const auto is_alike = [&](const Gap& gap) { return 3 * length(gap) >= length(*longest); };
  if (share < notable_part || share > 1 || std::ranges::count_if(gaps, is_alike) > 1) return;
  const FreeTime& most = longest->largest_part;
  std::string cause = "no launch of it is on record";
  if (most.cause == FreeCause::launched)
    cause = fmt::format("for {} it had been launched, so the wait is on the device's side",
                        duration_text(most.time));
  if (is_hosts(most)) cause = "the host spends " + place_text(most);
  findings.push_back(
      {"long_gap",
       fmt::format("one gap of {} is {} of the time; it begins at {} and ends with {}: {}",
                   duration_text(length(*longest)), percent_text(share),
                   duration_text(longest->start - evidence.filter.origin()), longest->task, cause),
       share});
}

void add_lead_in(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  const std::vector<FreeTime> lead_in = evidence.timeline->lead_in();
  Nanos time = 0;
  for (const FreeTime& line : lead_in) time += line.time;
  const double share = fraction(time, saturating_add(time, evidence.summary.whole.span));
  if (share < notable_part_of_free_time) return;
  const FreeTime& most = lead_in.front();
  findings.push_back(
      {"before_first_kernel",
       fmt::format("the first step begins {} before its first kernel{}", duration_text(time),
                   is_hosts(most) ? ": the host spends " + place_text(most)
                                  : ", which had been launched for " + duration_text(most.time)),
       share});
}

// No task can start before its launch, so the longest such leads are how far the clocks differ at least.
void add_clock_skew(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  const DeviceTasks& tasks = evidence.timeline->tasks;
  if (tasks.leads.count < 3 || 10 * tasks.leads.count < tasks.launches) return;
  const Nanos skew = tasks.lead_sketch.percentile(90, tasks.leads.min, tasks.leads.max);
  Nanos free = 0;
  Nanos in_doubt = 0;
  for (auto gap = tasks.gaps.cursor(); gap; gap.advance()) {
    if (gap->is_lead_in || gap->launch < 0) continue;
    free += gap->end - gap->start;
    in_doubt += std::min(skew, gap->end - gap->start);
  }
  if (in_doubt == 0 || 3 * in_doubt < free) return;
  findings.push_back(
      {"clock_skew",
       fmt::format("the host's and the device's clocks differ by about {}, as {} of the tasks start before "
                   "their launch; so {} of "
                   "the free time may be booked to the wrong cause or call",
                   duration_text(skew), percent_text(fraction(tasks.leads.count, tasks.launches)),
                   percent_text(fraction(in_doubt, free))),
       fraction(in_doubt, free)});
}

void add_pause_finding(const TaskSummary& summary, std::vector<Finding>& findings) {
  const double share = fraction(summary.free_in_pauses, summary.free);
  if (share < notable_part_of_free_time &&
      fraction(summary.free_in_pauses, summary.pauses.total) < notable_part_of_pauses)
    return;
  findings.push_back(
      {"gc_free_time",
       fmt::format("Python GC pauses coincide with {} of the device's free time ({} of {}); try gc.freeze() "
                   "after setup, or a higher gc.set_threshold()",
                   percent_text(share), duration_text(summary.free_in_pauses), duration_text(summary.free)),
       share});
}

}  // namespace

std::vector<Finding> device_findings(const DeviceEvidence& evidence) {
  std::vector<Finding> findings;
  // Time from which a filter has taken the kernels is not free.
  if (!evidence.filter.options().selects_spans()) {
    add_share_findings(evidence, findings);
    if (evidence.facts.pause_clock == ProfileFacts::PauseClock::exact)
      add_pause_finding(evidence.summary, findings);
  }
  return findings;
}

std::vector<Finding> gap_findings(const DeviceEvidence& evidence) {
  std::vector<Finding> findings;
  if (evidence.timeline == nullptr || evidence.filter.options().selects_spans()) return findings;
  for (const auto add : {add_long_gap, add_lead_in, add_clock_skew}) add(evidence, findings);
  return findings;
}

}  // namespace ada
