// Findings that claim no time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <string>

#include "core/text/text.hpp"
#include "stages/advice/rules.hpp"

namespace ada::rules {
namespace {

// Shares of the window.
constexpr double worth_a_remark = 0.05;
constexpr double worth_a_minor_remark = 0.005;
// The clocks differ if this share of the tasks start before their launch. That matters if their lead would
// cover this share of the free time.
constexpr double share_of_early_tasks = 0.1;
constexpr std::int64_t fewest_early_tasks = 3;
constexpr double share_of_free_time_in_doubt = 1.0 / 3;

void add_slow_iteration(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  if (!evidence.clues.slow_iteration) return;
  const auto& [iteration, part, type, growth] = *evidence.clues.slow_iteration;
  const IterationSummary& kind = evidence.breakdown.kinds.front();
  std::string text =
      fmt::format("The slowest {} is number {}, with {}", evidence.breakdown.noun_for(kind.kind),
                  evidence.work->step_index.name_of(iteration.number), duration_text(iteration.duration));
  if (iteration.tokens != kind.median.tokens && iteration.tokens > 0)
    text += " for " + counted(iteration.tokens, "token");
  text += fmt::format(". {} grows most, by {}.", part == TimePart::free ? "Its idle time" : kernel_text(type),
                      duration_text(growth));
  findings.push_back(
      {"slow_iteration", std::move(text), evidence.share_of(iteration.duration - kind.median_time())});
}

void add_slow_layers(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  constexpr std::size_t most_named = 5;
  if (!evidence.work->structure || evidence.breakdown.kinds.empty()) return;
  const auto& [numbers, total, usual] = evidence.work->structure->slow_layers;
  const IterationSummary& kind = evidence.breakdown.kinds.front();
  const double share =
      fraction(total - (std::ssize(numbers) * usual), kind.median_time()) * evidence.share_of(kind.total);
  if (share < worth_a_minor_remark) return;
  const bool is_one = numbers.size() == 1;
  findings.push_back(
      {"odd_layers",
       fmt::format(
           "In the median {}, {} {}{} (counted from 0) {} {}. The median layer takes {}.",
           evidence.breakdown.noun_for(kind.kind), is_one ? "layer" : "layers",
           fmt::join(std::span(numbers).first(std::min(numbers.size(), most_named)), ", "),
           numbers.size() > most_named ? fmt::format(" and {} more", numbers.size() - most_named) : "",
           is_one ? "computes for" : "compute for a mean of", duration_text(total / std::ssize(numbers)),
           duration_text(usual)),
       share});
}

void add_outside_steps(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  Nanos outside = 0;
  for (const Nanos time : evidence.summary.groups_outside_steps) outside += time;
  if (evidence.share_of(outside) < worth_a_remark || evidence.filter.options().steps) return;
  findings.push_back(
      {"outside_steps",
       fmt::format(
           "Kernels of {} in all belong to no step, as when they were launched before the profile began.",
           duration_text(outside)),
       evidence.share_of(outside)});
}

void add_lead_in(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  Nanos time = 0;
  Nanos loading = 0;
  for (const auto& [key, sum] : evidence.timeline->answers.free_time) {
    if (key.scope != BlamedTime::lead_in) continue;
    time += sum.time;
    loading += key.reason == IdleReason::data_loader ? sum.time : 0;
  }
  const Nanos whole = saturating_add(time, evidence.breakdown.whole.total());
  if (fraction(time, whole) >= worth_a_remark) {
    const FreeTime most = evidence.timeline->lead_in().front();
    const std::string place = most.time > time / 4 ? host_place_text(most.call, most.source) : "";
    findings.push_back(
        {"before_first_kernel",
         fmt::format("The first step begins {} before its first kernel. That is not in the times above.{}",
                     duration_text(time),
                     place.empty()
                         ? ""
                         : fmt::format(" The host spends {} of it {}.", duration_text(most.time), place)),
         fraction(time, whole)});
  }
  if (fraction(loading, whole) >= worth_a_minor_remark) {
    findings.push_back({"data_loader",
                        fmt::format("Before the first kernel, the host waits {} for the DataLoader.",
                                    duration_text(loading)),
                        fraction(loading, whole)});
  }
}

// No task can start before its launch, so the longest such leads are how far the clocks differ at least.
void add_clock_skew(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  const DeviceTasks& tasks = evidence.timeline->tasks;
  const double early = fraction(tasks.leads.count, tasks.launches);
  if (tasks.leads.count < fewest_early_tasks || early < share_of_early_tasks) return;
  const Nanos skew = tasks.lead_sketch.percentile(90, tasks.leads.min, tasks.leads.max);
  Nanos free = 0;
  Nanos in_doubt = 0;
  for (auto gap = tasks.gaps.cursor(); gap; gap.advance()) {
    if (gap->is_lead_in || gap->launch < 0) continue;
    free += gap->end - gap->start;
    in_doubt += std::min(skew, gap->end - gap->start);
  }
  if (fraction(in_doubt, free) < share_of_free_time_in_doubt) return;
  findings.push_back(
      {"clock_skew",
       fmt::format("The host's and the device's clocks differ by about {}: {} of the tasks start before "
                   "their launch. So {} of the idle time may have the wrong cause.",
                   duration_text(skew), percent_text(early), percent_text(fraction(in_doubt, free))),
       fraction(in_doubt, free)});
}

void add_tracing_overhead(const DeviceEvidence& evidence, std::vector<Finding>& findings) {
  const Nanos time = evidence.timeline->answers.in_python;
  if (evidence.share_of(time) < worth_a_minor_remark) return;
  const std::string_view advice = evidence.recommendations().python_tracing;
  findings.push_back(
      {"profiler_overhead",
       fmt::format(
           "For {} of the idle time the host is in Python code, which the profiler's tracing slows down.{}{}",
           percent_text(std::min(1.0, fraction(time, evidence.breakdown.whole.free))),
           advice.empty() ? "" : " ", advice),
       evidence.share_of(time)});
}

std::string process_sentence(const MemoryPeak& peak) {
  // A sample that is below the pool was taken before the pool grew, and is no peak.
  const bool knows_process = peak.process_bytes >= peak.at.reserved;
  const auto library = std::ranges::find_if(
      peak.owners, [](const MemoryPeak::Owner& owner) { return owner.name != framework_owner; });
  if (library == peak.owners.end())
    return knows_process ? fmt::format("The whole process holds {}.", bytes_text(*peak.process_bytes))
                         : "Memory outside the pool is not known.";
  if (!knows_process)
    return fmt::format("Outside the pool, {} has {}.", library->name, bytes_text(library->bytes));
  return fmt::format("The whole process holds {}, of which {} has {}.", bytes_text(*peak.process_bytes),
                     library->name, bytes_text(library->bytes));
}

// Its figure is the bytes allocated.
Finding memory_finding(const MemoryPeak& peak, const StepIndex& steps) {
  std::string text = fmt::format("Tensor memory peaks at {}", bytes_text(peak.at.allocated));
  if (const StepNumber step = steps.at(peak.at.time); step != no_step)
    text += fmt::format(" in step {}", step);
  if (peak.at.reserved > 0) text += fmt::format(", in an allocator pool of {}", bytes_text(peak.at.reserved));
  text += ". ";
  if (!peak.largest_tensors.empty()) {
    const MemoryPeak::Tensor& largest = peak.largest_tensors.front();
    text += fmt::format("The largest recorded tensor has {}{}{}. ", bytes_text(largest.bytes),
                        largest.op.empty() ? "" : ", from ", largest.op);
  }
  text += process_sentence(peak);
  text += peak.capacity ? fmt::format(" The card has {}.", bytes_text(*peak.capacity))
                        : " The card's capacity is not known.";
  return {"memory_peak", text, static_cast<double>(peak.at.allocated)};
}

}  // namespace

std::vector<Finding> remarks(const DeviceEvidence& evidence) {
  std::vector<Finding> findings;
  const bool is_whole = !evidence.filter.options().selects_spans();
  const bool has_causes =
      is_whole && evidence.timeline != nullptr && !evidence.problems.lost_device_records();
  if (has_causes) add_clock_skew(evidence, findings);
  if (is_whole) {
    for (const auto add : {add_slow_iteration, add_slow_layers, add_outside_steps}) add(evidence, findings);
  }
  if (evidence.memory != nullptr)
    findings.push_back(memory_finding(*evidence.memory, evidence.work->step_index));
  if (has_causes) {
    for (const auto add : {add_lead_in, add_tracing_overhead}) add(evidence, findings);
  }
  return findings;
}

}  // namespace ada::rules
