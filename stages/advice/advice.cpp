#include "stages/advice/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text/text.hpp"
#include "stages/advice/model_advice.hpp"
#include "stages/memory/memory_notes.hpp"

namespace ada {
namespace {

// A share of the device's time.
constexpr double worth_a_change = 0.005;

std::string with_cure(std::string fact, std::string_view cure) {
  return cure.empty() ? fact : fmt::format("{}: {}", fact, cure);
}

// The op around a sync tells what it is for.
std::string_view cure_of_sync(std::string_view op, const TimelineAnalysis& timeline, const Cures& cures) {
  if (op.empty()) return timeline.contents.ops ? cures.bare_sync : "";
  if (op == "aten::item" || op == "aten::_local_scalar_dense" || op == "aten::is_nonzero")
    return cures.reading_back;
  return op == "aten::to" || op == "aten::_to_copy" || op == "aten::copy_" ? cures.blocking_copy : "";
}

Advice sync_advice(const DeviceEvidence& evidence, const Cures& cures) {
  constexpr std::int64_t enough_launches = 20;
  const TimelineAnalysis& timeline = *evidence.timeline;
  const Catalog& catalog = *timeline.catalog;
  std::map<std::pair<std::string_view, std::string_view>, SyncTime> by_site;  // by source and op
  SyncTime all;
  std::int64_t unasked = 0;  // within an op that has no need of one
  for (const auto& [site, sync] : timeline.answers.syncs) {
    const std::string_view op = catalog.ops[site.op];
    for (SyncTime* sum : {&all, &by_site[{catalog.details[site.source], op}]}) sum->add(sync);
    if (!op.empty() && cure_of_sync(op, timeline, cures).empty()) unasked += sync.count;
  }
  if (by_site.empty()) return {};
  const auto& [site, worst] =
      *std::ranges::max_element(by_site, {}, [](const auto& item) { return item.second.free_after; });
  const auto [source, op] = site;
  const std::string_view cure = cure_of_sync(op, timeline, cures);
  std::int64_t kernels = 0;
  for (const Durations& group : evidence.summary.groups) kernels += group.count;
  if (kernels >= enough_launches && 2 * all.count > kernels) {
    return {"launch_blocking", all.free_after,
            with_cure(fmt::format("{} for {} leave the device free for {}", counted(all.count, "sync"),
                                  counted(kernels, "task"), duration_text(all.free_after)),
                      2 * unasked > kernels || !timeline.contents.ops ? cures.sync_in_each_op : cure)};
  }
  return {"sync", worst.free_after,
          with_cure(fmt::format("syncing{}{} ({}{}{}) drains the queue, and the device is then free for {}",
                                source.empty() ? "" : " at ", source, counted(worst.count, "call"),
                                op.empty() ? "" : ", in ", op, duration_text(worst.free_after)),
                    cure)};
}

Advice data_loader_advice(const DeviceEvidence& evidence, const Cures& cures) {
  const Nanos time = evidence.timeline->answers.loading_data;
  const Nanos first = evidence.timeline->answers.loading_first_data;
  std::string fact =
      fmt::format("the device is free for {} while the host waits for the DataLoader", duration_text(time));
  if (first > 0) fact += fmt::format(", and for {} more before the first kernel", duration_text(first));
  if (time == 0)
    fact = fmt::format("the host waits {} for the DataLoader before the first kernel", duration_text(first));
  return {"data_loader", time + first, with_cure(std::move(fact), cures.data_loader)};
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
Advice collector_advice(const DeviceEvidence& evidence, const Cures& /*cures*/) {
  const bool is_said = evidence.facts.pause_clock == ProfileFacts::PauseClock::exact;
  const Nanos time = is_said ? 0 : evidence.timeline->answers.collecting_garbage;
  return {"gc_free_time", time,
          with_cure(fmt::format("the device is free for {} during Python's garbage collection",
                                duration_text(time)),
                    "try gc.freeze() after setup, or a higher gc.set_threshold()")};
}

Advice short_kernel_advice(const DeviceEvidence& evidence, const Cures& cures) {
  constexpr std::int64_t many = 10;
  const HostAnswers& answers = evidence.timeline->answers;
  return {"short_kernels", answers.short_kernels < many ? 0 : answers.after_short_kernels,
          fmt::format("{} under {} end before the next is launched, which costs up to {}: {}",
                      counted(answers.short_kernels, "kernel"), duration_text(short_kernel),
                      duration_text(answers.after_short_kernels), cures.short_kernels)};
}

Advice overhead_advice(const DeviceEvidence& evidence, const Cures& cures) {
  const Nanos time = evidence.timeline->answers.in_python;
  return {
      "profiler_overhead", time,
      with_cure(fmt::format("{} of the free time is in Python code, which the profiler's tracing slows down",
                            duration_text(time)),
                cures.python_tracing)};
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
  std::ranges::move(model_advice(evidence, cures), std::back_inserter(all));
  std::ranges::stable_sort(all, std::greater<>(), &Advice::saving);

  const Nanos on_device =
      saturating_add(evidence.summary.whole.span,
                     evidence.timeline == nullptr ? 0 : evidence.timeline->answers.loading_first_data);
  std::vector<Finding> findings;
  for (Advice& advice : all) {
    const double share = fraction(advice.saving, on_device);
    if (share >= worth_a_change && !evidence.filter.options().selects_spans())
      findings.push_back({std::move(advice.key), std::move(advice.text), share});
  }
  if (evidence.memory != nullptr)
    findings.push_back(memory_finding(*evidence.memory, evidence.work->step_index));
  return findings;
}

}  // namespace ada
