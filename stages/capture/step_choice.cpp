#include "stages/capture/step_choice.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"

namespace ada::capture {
namespace {

void widen(Window& window, Window other) {
  window = {std::min(window.from, other.from), std::max(window.to, other.to)};
}

// As in the table of steps, the gap after a step's last kernel is still that step's.
std::map<int, Window> device_windows(const std::map<std::pair<int, std::int64_t>, Window>& extents,
                                     StepRange chosen) {
  std::map<int, Window> windows;
  for (const auto& [key, extent] : extents) {
    const auto [device, step] = key;
    Window& window = windows.try_emplace(device, Window{forever, forever}).first->second;
    if (chosen.holds(step)) window.from = std::min(window.from, extent.from);
    if (step > chosen.last && window.from != forever)
      window.to = std::max(window.from, std::min(window.to, extent.from));
  }
  return windows;
}

}  // namespace

void choose_steps(const Kernels& kernels, CaptureAnalysis& analysis, Dump& dump) {
  const auto extents = kernels.step_extents();
  std::map<std::int64_t, Window> steps =
      analysis.timeline ? analysis.timeline->host_steps : std::map<std::int64_t, Window>();
  for (const auto& [key, extent] : extents)
    widen(steps.try_emplace(key.second, extent).first->second, extent);

  const std::optional<StepRange>& chosen = analysis.options.filter.steps;
  const bool has_first_step =
      steps.empty() || (steps.begin()->first <= 1 && (!chosen || chosen->holds(steps.begin()->first)));
  dump.holds_first_calls = has_first_step && !analysis.options.surroundings.ran_before;
  if (!chosen || steps.empty()) return;

  Window window{forever, 0};
  for (auto step = steps.lower_bound(chosen->first); step != steps.upper_bound(chosen->last); ++step)
    widen(window, step->second);
  if (window.from == forever) {
    throw ContentError(
        "no step that --step names is in the capture",
        fmt::format("Its steps go from {} to {}.", steps.begin()->first, steps.rbegin()->first));
  }
  // A kernel of no length at the very end is still within.
  for (const auto& [key, extent] : extents) {
    if (chosen->holds(key.second)) window.to = std::max(window.to, saturating_add(extent.to, 1));
  }
  dump.step_window = window;
  if (!dump.timeline) return;
  dump.timeline->step_window = window;
  analysis.timeline->device_windows = device_windows(extents, *chosen);
}

}  // namespace ada::capture
