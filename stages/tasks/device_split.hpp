#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/time/durations.hpp"
#include "stages/model/device_work.hpp"
#include "stages/tasks/task_index.hpp"

namespace ada {

// From each device's first task of the chosen steps to the next step's first, or else to their last end.
// Empty if there are no steps.
std::map<int, Window> time_of_steps(const StepIndex& steps, const std::optional<StepRange>& chosen);

// Splits each device's time by what runs, and finds how long each signature runs by itself. Tasks come in
// order of their starts.
class DeviceSplit {
 public:
  // Only the time within `window` counts and, if `of_steps` has any, within those.
  DeviceSplit(const TaskIndex& index, Window window, const std::map<int, Window>& of_steps);

  void add(const Row& row, TaskRole role);

  // The three add up to the span, even where a step's tasks run on into the next step.
  [[nodiscard]] TimeOnDevices result() const;
  // By signature: the time in which nothing else ran on its device, which is what a faster kernel could save.
  std::vector<Nanos> time_alone() &&;

 private:
  struct Device {
    Window counted;
    Window seen{forever, 0};
    IntervalUnion<> computing;
    IntervalUnion<> either;
    std::uint32_t latest = 0;  // the signature of the task that ends last
    Nanos alone_from = 0;      // all others have ended, and the time before is booked
  };

  void book_alone(Device& device, Nanos until);

  const TaskIndex& index_;
  std::vector<Device> devices_;
  std::vector<std::size_t> device_of_track_;
  std::vector<Nanos> alone_;
};

}  // namespace ada
