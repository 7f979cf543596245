#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/names.hpp"
#include "core/model/step.hpp"
#include "stages/attribute/filter.hpp"

namespace ada {

// The steps of one profile: what they are called, and when the host and each device were in them.
class StepIndex {
 public:
  // What says which step a task is of.
  enum class Origin : std::uint8_t {
    none,
    table,       // the step column of its row
    host_marks,  // the host's step in which it was issued
    iterations   // none does, and the steps are stretches of time
  };

  // Of a table's cell or a key. A name that is no number gets a negative step of its own.
  StepNumber named(std::string_view name);
  // Empty for `no_step`.
  [[nodiscard]] std::string name_of(StepNumber step) const;

  void set_host_steps(std::map<StepNumber, Window> steps);
  [[nodiscard]] const std::map<StepNumber, Window>& host_steps() const { return host_steps_; }

  // The host's step, which lasts until the next begins.
  [[nodiscard]] StepNumber at(Nanos time) const { return number_of(begun_by(time)); }
  // That in which a task was issued. One with no launch, or one from long before, goes by its own start.
  [[nodiscard]] StepNumber of_task(Nanos start, std::optional<Nanos> issue) const;

  // Widens a step's time on one device to hold these tasks.
  void cover(int device, StepNumber step, Window tasks);
  // From the first task to the last, by device and step.
  [[nodiscard]] const std::map<std::pair<int, StepNumber>, Window>& device_steps() const {
    return device_steps_;
  }

  // For each device: from its first task of these steps to the next step's first, or else to their last end.
  [[nodiscard]] std::map<int, Window> time_of(StepRange chosen) const;

  Origin origin = Origin::none;

 private:
  [[nodiscard]] std::size_t begun_by(Nanos time) const;
  [[nodiscard]] StepNumber number_of(std::size_t begun) const {
    return begun == 0 ? no_step : host_starts_[begun - 1].second;
  }

  Names other_names_;
  std::map<StepNumber, Window> host_steps_;
  std::vector<std::pair<Nanos, StepNumber>> host_starts_;  // sorted
  std::map<std::pair<int, StepNumber>, Window> device_steps_;
};

}  // namespace ada
