#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "stages/advice/producer.hpp"
#include "stages/memory/memory_log.hpp"
#include "stages/tasks/task_sweep.hpp"
#include "stages/timeline/profile_facts.hpp"
#include "stages/timeline/timeline_analysis.hpp"

namespace ada {

// All that the notes on a device's profile are made from.
struct DeviceEvidence {
  const TaskSummary& summary;
  const TaskIndex& index;
  const TaskList& tasks;
  const ProfileFacts& facts;
  const Producer& producer;
  const Filter& filter;
  std::shared_ptr<const DeviceWork> work;
  std::size_t top;
  const TimelineAnalysis* timeline;  // these two may be null
  const MemoryPeak* memory;

  [[nodiscard]] bool has_several_devices() const {
    return !work->steps.empty() && work->steps.front().device != work->steps.back().device;
  }
};

// The time of each source line, the largest first.
std::vector<std::pair<std::string, Nanos>> time_by_source(const std::vector<FreeTime>& free_time);

// "4.1 ms not yet issued, 300 µs launched". What the causes lack of `whole` is named too.
std::string causes_text(const std::vector<FreeTime>& free_time, Nanos whole);

}  // namespace ada
