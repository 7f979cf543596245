#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text/text.hpp"
#include "stages/capture/notes.hpp"
#include "stages/capture/step_clock.hpp"

namespace ada::capture {
namespace {

// A share of the device's time.
constexpr double worth_a_change = 0.005;

struct Advice {
  std::string key;
  Nanos saving = 0;  // the most that the change could give
  std::string text;
};

Advice sync_advice(const Evidence& evidence) {
  constexpr std::int64_t enough_launches = 20;
  const TimelineAnalysis& timeline = *evidence.timeline;
  std::map<std::string_view, SyncTime> by_source;
  SyncTime all;
  for (const auto& [key, sync] : timeline.answers.syncs) {
    for (SyncTime* sum : {&all, &by_source[timeline.catalog->details[key.second]]})
      *sum = {sum->count + sync.count, sum->blocked + sync.blocked, sum->free_after + sync.free_after};
  }
  if (by_source.empty()) return {};
  std::int64_t kernels = 0;
  for (const Durations& group : evidence.summary.groups) kernels += group.count;
  if (kernels >= enough_launches && 2 * all.count > kernels) {
    return {"launch_blocking", all.free_after,
            fmt::format("{} for {} leave the device free for {}: unset ASCEND_LAUNCH_BLOCKING, or take the "
                        "sync out of the loop",
                        counted(all.count, "sync"), counted(kernels, "task"), duration_text(all.free_after))};
  }
  const auto& [source, worst] =
      *std::ranges::max_element(by_source, {}, [](const auto& item) { return item.second.free_after; });
  return {"sync", worst.free_after,
          fmt::format("syncing{} ({}) drains the queue, and the device is then free for {}: read values back "
                      "less often, and copy with non_blocking=True",
                      source.empty() ? "" : fmt::format(" at {}", source), counted(worst.count, "call"),
                      duration_text(worst.free_after))};
}

Advice data_loader_advice(const Evidence& evidence) {
  const Nanos time = evidence.timeline->answers.loading_data;
  return {"data_loader", time,
          fmt::format("the device is free for {} while the host waits for the DataLoader: raise num_workers, "
                      "and set pin_memory=True",
                      duration_text(time))};
}

Advice compile_advice(const Evidence& evidence) {
  const auto& compiling = evidence.timeline->answers.compiling;
  if (compiling.empty()) return {};
  const auto& [key, time] =
      *std::ranges::max_element(compiling, {}, [](const auto& item) { return item.second; });
  return {
      "jit_compile", time,
      fmt::format(
          "{} holds up the {} for {} of the free time: try torch_npu.npu.set_compile_mode(jit_compile=False)",
          evidence.timeline->catalog->ops[key.second], key.first == FreeCause::queued ? "queue" : "program",
          duration_text(time))};
}

// With a record of its own, the kernel table has said this already.
Advice collector_advice(const Evidence& evidence) {
  const bool is_said = !evidence.surroundings.gc_record.empty() &&
                       evidence.surroundings.clock.alignment == gc::Alignment::exact;
  const Nanos time = is_said ? 0 : evidence.timeline->answers.collecting_garbage;
  return {"gc_free_time", time,
          fmt::format("the device is free for {} during Python's garbage collection: try gc.freeze() after "
                      "setup, or a higher gc.set_threshold()",
                      duration_text(time))};
}

Advice short_kernel_advice(const Evidence& evidence) {
  constexpr std::int64_t many = 10;
  const HostAnswers& answers = evidence.timeline->answers;
  return {"short_kernels", answers.short_kernels < many ? 0 : answers.after_short_kernels,
          fmt::format("{} under {} end before the next is launched, which costs up to {}: fuse them, raise "
                      "the batch size, or use graph mode",
                      counted(answers.short_kernels, "kernel"), duration_text(short_kernel),
                      duration_text(answers.after_short_kernels))};
}

Advice overhead_advice(const Evidence& evidence) {
  const Nanos time = evidence.timeline->answers.in_python;
  return {"profiler_overhead", time,
          fmt::format("{} of the free time is in Python code, which with_stack and with_modules slow down: "
                      "profile once without them to see how much is real",
                      duration_text(time))};
}

// Of the groups of kernels that pass the test: all together, and the op type that takes longest.
template <class Test>
std::pair<Durations, std::string_view> kernels_that(const Evidence& evidence, Test test) {
  const Catalog& catalog = *evidence.index.catalog;
  Durations all;
  std::map<std::string_view, Nanos> by_type{{"", 0}};
  for (std::size_t i = 0; i < evidence.index.groups.size(); ++i) {
    const Kind& kind = evidence.index.groups[i].kind;
    if (!test(catalog.ops[kind.owner], catalog.events()[kind.event])) continue;
    all.merge(evidence.summary.groups[i]);
    by_type[catalog.ops[kind.owner]] += evidence.summary.groups[i].total;
  }
  return {all, std::ranges::max_element(by_type, {}, [](const auto& item) { return item.second; })->first};
}

Advice ai_cpu_advice(const Evidence& evidence) {
  const auto [all, longest] = kernels_that(evidence, [](std::string_view type, std::string_view core) {
    return core == "AI_CPU" && part_of(type, core) != Part::driver;
  });
  return {"ai_cpu", all.total,
          fmt::format("{} on the slow AI CPU take {}, {} the most: use data types that the AI Core has, such "
                      "as int32 and float32 for int64 and float64",
                      counted(all.count, "kernel"), duration_text(all.total), longest)};
}

Advice conversion_advice(const Evidence& evidence) {
  const auto [all, longest] = kernels_that(evidence, [](std::string_view type, std::string_view /*core*/) {
    return type == "TransData" || type == "Cast";
  });
  return {"conversions", all.total,
          fmt::format("{} only convert data (TransData, Cast), and take {}: {}", counted(all.count, "kernel"),
                      duration_text(all.total),
                      longest == "Cast" ? "keep tensors in one data type"
                                        : "try torch_npu.npu.config.allow_internal_format = False")};
}

Finding memory_finding(const Evidence& evidence) {
  const MemoryPeak& peak = *evidence.memory;
  std::string text = fmt::format("memory peaks at {}", bytes_text(peak.at.allocated));
  if (peak.at.reserved > 0) text += fmt::format(" of {} reserved", bytes_text(peak.at.reserved));
  const std::int64_t step =
      evidence.timeline == nullptr ? no_step : StepClock(evidence.timeline->host_steps).step_at(peak.at.time);
  if (step != no_step) text += fmt::format(" in step {}", step);
  const auto named =
      std::ranges::find_if(peak.alive, [](const MemoryPeak::Holder& holder) { return !holder.op.empty(); });
  if (named != peak.alive.end())
    text += fmt::format("; of the profile's ops, {} holds the most of it, {}", named->op,
                        bytes_text(named->bytes));
  return {"memory_peak", text, static_cast<double>(peak.at.allocated)};
}

}  // namespace

std::vector<Finding> advice_of(const Evidence& evidence) {
  std::vector<Advice> all{ai_cpu_advice(evidence), conversion_advice(evidence)};
  if (evidence.timeline != nullptr) {
    for (const auto advise : {sync_advice, data_loader_advice, compile_advice, collector_advice,
                              short_kernel_advice, overhead_advice})
      all.push_back(advise(evidence));
  }
  std::ranges::stable_sort(all, std::greater<>(), &Advice::saving);

  Nanos on_device = 0;
  for (const StepTime& step : evidence.work->steps) on_device = saturating_add(on_device, step.span);
  std::vector<Finding> findings;
  for (Advice& advice : all) {
    const double share = fraction(advice.saving, on_device);
    if (share >= worth_a_change && !evidence.filter.selects_spans())
      findings.push_back({std::move(advice.key), std::move(advice.text), share});
  }
  if (evidence.memory != nullptr) findings.push_back(memory_finding(evidence));
  return findings;
}

}  // namespace ada::capture
