#include "stages/model/step_index.hpp"

#include <algorithm>
#include <utility>

#include "grammars/common/csv.hpp"
#include "grammars/common/quantities.hpp"

namespace ada {

StepNumber StepIndex::named(std::string_view name) {
  // pandas saves step 3 as 3.0 if any row has no step.
  const bool has_decimals = name.find_first_of(".,") != std::string_view::npos;
  const std::optional<StepNumber> number = has_decimals ? csv::parse_integer(name) : parse_count(name);
  if (number >= 0) return *number;
  return no_step - other_names_.intern(number ? std::to_string(*number) : std::string(name));
}

std::string StepIndex::name_of(StepNumber step) const {
  return step >= 0 ? std::to_string(step) : std::string(other_names_[static_cast<NameId>(no_step - step)]);
}

void StepIndex::set_host_steps(std::map<StepNumber, Window> steps) {
  host_steps_ = std::move(steps);
  host_starts_.clear();
  for (const auto& [number, time] : host_steps_) host_starts_.emplace_back(time.from, number);
  std::ranges::sort(host_starts_);
}

StepNumber StepIndex::of_task(Nanos start, std::optional<Nanos> issue) const {
  constexpr std::size_t longest_lag = 2;
  const std::size_t running = begun_by(start);
  const std::size_t issued = issue ? begun_by(*issue) : 0;
  return number_of(issued > 0 && issued + longest_lag >= running ? issued : running);
}

void StepIndex::cover(int device, StepNumber step, Window tasks) {
  if (step >= 0) device_steps_.try_emplace({device, step}, tasks).first->second.widen(tasks);
}

std::map<int, Window> StepIndex::time_of(StepRange chosen) const {
  std::map<int, Window> windows;
  std::optional<int> ended;
  for (const auto& [key, extent] : device_steps_) {
    const auto [device, step] = key;
    Window& window = windows.try_emplace(device, Window{forever, 0}).first->second;
    if (chosen.holds(step)) {
      window.widen(extent);
    } else if (step > chosen.last && window.from != forever && std::exchange(ended, device) != device) {
      window.to = extent.from;
    }
  }
  for (auto& [device, window] : windows) window.to = std::max(window.from, window.to);
  return windows;
}

std::size_t StepIndex::begun_by(Nanos time) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(host_starts_, std::pair(time, forever)) -
                                  host_starts_.begin());
}

}  // namespace ada
