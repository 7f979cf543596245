#include <fmt/core.h>

#include "core/model/error.hpp"
#include "stages/device/analysis.hpp"

namespace ada {
namespace {

constexpr const char* no_such_step = "no step that --step names is in the capture";

// The profiler's totals are read last, and are then chosen by their steps' numbers.
bool chooses_among_totals(const DeviceAnalysis& analysis) {
  return analysis.options.filter.steps && !analysis.timeline && !analysis.index.has_tasks();
}

}  // namespace

void choose_steps(const std::map<StepNumber, Window>& iterations, DeviceAnalysis& analysis,
                  Recording& recording) {
  StepIndex& index = analysis.index.steps;
  const auto& extents = index.device_steps();
  std::map<StepNumber, Window> steps = index.host_steps();
  for (const auto& [key, extent] : extents) steps.try_emplace(key.second, extent).first->second.widen(extent);

  const std::optional<StepRange>& chosen = analysis.options.filter.steps;
  if (chosen && steps.empty() && !iterations.empty()) {
    steps = iterations;
    index.origin = StepIndex::Origin::iterations;
  }
  const bool has_first_step =
      steps.empty() || (steps.begin()->first <= 1 && (!chosen || chosen->holds(steps.begin()->first)));
  recording.holds_first_calls = has_first_step && !analysis.options.facts.ran_before;
  if (chooses_among_totals(analysis)) recording.step_window = Window();
  if (!chosen || steps.empty()) return;

  Window window{forever, 0};
  for (auto step = steps.lower_bound(chosen->first); step != steps.upper_bound(chosen->last); ++step)
    window.widen(step->second);
  if (window.from == forever) {
    throw ContentError(no_such_step, fmt::format("Its steps go from {} to {}.", steps.begin()->first,
                                                 steps.rbegin()->first));
  }
  // A kernel of no length at the very end is still within.
  for (const auto& [key, extent] : extents) {
    if (chosen->holds(key.second)) window.to = std::max(window.to, saturating_add(extent.to, 1));
  }
  recording.step_window = window;
  if (!recording.timeline) return;
  recording.timeline->step_window = window;
  analysis.timeline->device_windows = index.time_of(*chosen);
}

void check_chosen_totals(const DeviceAnalysis& analysis) {
  if (chooses_among_totals(analysis) && analysis.work->steps.empty())
    throw ContentError(no_such_step, "Run without --step to see the steps that it has.");
}

}  // namespace ada
