#pragma once

#include "stages/capture/host_sweep.hpp"

namespace ada::capture {

struct HostCall {
  std::string_view name;
  std::int64_t count = 0;
  Nanos total = 0;
  Nanos self = 0;
};

// The stage of a capture's Dump::timeline. The capture's own analysis, which runs later, makes notes of its
// results.
class TimelineAnalysis : public Analysis {
 public:
  TimelineAnalysis(std::shared_ptr<const Catalog> names, TimelineFacts classified, DeviceTasks device_tasks)
      : catalog(std::move(names)), facts(std::move(classified)), tasks(std::move(device_tasks)) {}

  bool start(const Filter& filter) override;
  void add(std::span<const Row> rows) override { sweep_->add(rows); }
  void finish(Dump& dump, Profile& profile) override;

  [[nodiscard]] std::vector<FreeTime> free_time() const;

  std::shared_ptr<const Catalog> catalog;
  TimelineFacts facts;
  DeviceTasks tasks;
  std::map<std::int64_t, Window> host_steps;
  std::map<int, Window>
      device_windows;  // under --step: from each device's first task of it to the next step's

  // Once it has finished:
  HostAnswers answers;
  std::vector<HostCall> host_calls;  // the largest self time first

 private:
  std::optional<HostSweep> sweep_;
};

}  // namespace ada::capture
