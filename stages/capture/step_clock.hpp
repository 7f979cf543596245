#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "stages/attribute/filter.hpp"

namespace ada::capture {

// Which ProfilerStep the host is in.
class StepClock {
 public:
  explicit StepClock(const std::map<std::int64_t, Window>& steps) {
    for (const auto& [number, time] : steps) starts_.emplace_back(time.from, number);
    std::ranges::sort(starts_);
  }

  // A step lasts until the next begins.
  [[nodiscard]] std::int64_t step_at(Nanos time) const { return step_number(begun_by(time)); }

  // That in which it was issued. A task replayed from a graph has no launch, or one from long before, and
  // goes by its own start.
  [[nodiscard]] std::int64_t step_of_task(Nanos start, std::optional<Nanos> issue) const {
    constexpr std::size_t longest_lag = 2;
    const std::size_t running = begun_by(start);
    const std::size_t issued = issue ? begun_by(*issue) : 0;
    return step_number(issued > 0 && issued + longest_lag >= running ? issued : running);
  }

 private:
  [[nodiscard]] std::size_t begun_by(Nanos time) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, std::pair(time, forever)) -
                                    starts_.begin());
  }

  [[nodiscard]] std::int64_t step_number(std::size_t begun) const {
    return begun == 0 ? no_step : starts_[begun - 1].second;
  }

  std::vector<std::pair<Nanos, std::int64_t>> starts_;
};

}  // namespace ada::capture
