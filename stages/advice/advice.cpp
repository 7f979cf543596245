#include "stages/advice/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text/text.hpp"

namespace ada {
namespace {

// A share of the device's time.
constexpr double worth_a_change = 0.005;

std::string with_cure(std::string fact, std::string_view cure) {
  return cure.empty() ? fact : fmt::format("{}: {}", fact, cure);
}

Advice sync_advice(const DeviceEvidence& evidence, const Cures& cures) {
  constexpr std::int64_t enough_launches = 20;
  const TimelineAnalysis& timeline = *evidence.timeline;
  std::map<std::string_view, SyncTime> by_source;
  SyncTime all;
  for (const auto& [key, sync] : timeline.answers.syncs) {
    for (SyncTime* sum : {&all, &by_source[timeline.catalog->details[key.source]]}) sum->add(sync);
  }
  if (by_source.empty()) return {};
  std::int64_t kernels = 0;
  for (const Durations& group : evidence.summary.groups) kernels += group.count;
  if (kernels >= enough_launches && 2 * all.count > kernels) {
    return {"launch_blocking", all.free_after,
            with_cure(fmt::format("{} for {} leave the device free for {}", counted(all.count, "sync"),
                                  counted(kernels, "task"), duration_text(all.free_after)),
                      cures.sync_after_each_launch)};
  }
  const auto& [source, worst] =
      *std::ranges::max_element(by_source, {}, [](const auto& item) { return item.second.free_after; });
  return {"sync", worst.free_after,
          with_cure(fmt::format("syncing{} ({}) drains the queue, and the device is then free for {}",
                                source.empty() ? "" : fmt::format(" at {}", source),
                                counted(worst.count, "call"), duration_text(worst.free_after)),
                    cures.reading_back)};
}

Advice data_loader_advice(const DeviceEvidence& evidence, const Cures& cures) {
  const Nanos time = evidence.timeline->answers.loading_data;
  return {"data_loader", time,
          with_cure(fmt::format("the device is free for {} while the host waits for the DataLoader",
                                duration_text(time)),
                    cures.data_loader)};
}

Advice compile_advice(const DeviceEvidence& evidence, const Cures& cures) {
  const auto& compiling = evidence.timeline->answers.compiling;
  if (compiling.empty()) return {};
  const auto& [key, time] =
      *std::ranges::max_element(compiling, {}, [](const auto& item) { return item.second; });
  return {"jit_compile", time,
          with_cure(fmt::format("{} holds up the {} for {} of the free time",
                                evidence.timeline->catalog->ops[key.second],
                                key.first == FreeCause::queued ? "queue" : "program", duration_text(time)),
                    cures.compiling)};
}

// With a record of its own, the kernel table has said this already.
Advice collector_advice(const DeviceEvidence& evidence, const Cures& cures) {
  const bool is_said = evidence.facts.pause_clock == ProfileFacts::PauseClock::exact;
  const Nanos time = is_said ? 0 : evidence.timeline->answers.collecting_garbage;
  return {"gc_free_time", time,
          with_cure(fmt::format("the device is free for {} during Python's garbage collection",
                                duration_text(time)),
                    cures.garbage_collection)};
}

Advice short_kernel_advice(const DeviceEvidence& evidence, const Cures& /*cures*/) {
  constexpr std::int64_t many = 10;
  const HostAnswers& answers = evidence.timeline->answers;
  return {"short_kernels", answers.short_kernels < many ? 0 : answers.after_short_kernels,
          fmt::format("{} under {} end before the next is launched, which costs up to {}: fuse them, raise "
                      "the batch size, or use graph mode",
                      counted(answers.short_kernels, "kernel"), duration_text(short_kernel),
                      duration_text(answers.after_short_kernels))};
}

Advice overhead_advice(const DeviceEvidence& evidence, const Cures& cures) {
  const Nanos time = evidence.timeline->answers.in_python;
  return {
      "profiler_overhead", time,
      with_cure(fmt::format("{} of the free time is in Python code, which the profiler's tracing slows down",
                            duration_text(time)),
                cures.python_tracing)};
}

Finding memory_finding(const DeviceEvidence& evidence) {
  const MemoryPeak& peak = *evidence.memory;
  std::string text = fmt::format("memory peaks at {}", bytes_text(peak.at.allocated));
  if (peak.at.reserved > 0) text += fmt::format(" of {} reserved", bytes_text(peak.at.reserved));
  const StepNumber step = evidence.work->step_index.at(peak.at.time);
  if (step != no_step) text += fmt::format(" in step {}", step);
  const auto named =
      std::ranges::find_if(peak.alive, [](const MemoryPeak::Holder& holder) { return !holder.op.empty(); });
  if (named != peak.alive.end())
    text += fmt::format("; of the profile's ops, {} holds the most of it, {}", named->op,
                        bytes_text(named->bytes));
  return {"memory_peak", text, static_cast<double>(peak.at.allocated)};
}

}  // namespace

std::vector<Finding> advice_of(const DeviceEvidence& evidence) {
  std::vector<Advice> all = evidence.producer.own_advice(evidence);
  const Cures cures = evidence.producer.cures(evidence);
  if (evidence.timeline != nullptr) {
    for (const auto advise : {sync_advice, data_loader_advice, compile_advice, collector_advice,
                              short_kernel_advice, overhead_advice})
      all.push_back(advise(evidence, cures));
  }
  std::ranges::stable_sort(all, std::greater<>(), &Advice::saving);

  Nanos on_device = 0;
  for (const StepTime& step : evidence.work->steps) on_device = saturating_add(on_device, step.span);
  std::vector<Finding> findings;
  for (Advice& advice : all) {
    const double share = fraction(advice.saving, on_device);
    if (share >= worth_a_change && !evidence.filter.options().selects_spans())
      findings.push_back({std::move(advice.key), std::move(advice.text), share});
  }
  if (evidence.memory != nullptr) findings.push_back(memory_finding(evidence));
  return findings;
}

}  // namespace ada
