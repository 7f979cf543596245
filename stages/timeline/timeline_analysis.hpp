#pragma once

#include <functional>
#include <memory>

#include "stages/tasks/task_list.hpp"
#include "stages/timeline/host/host_probes.hpp"
#include "stages/timeline/host/sync_costs.hpp"
#include "stages/timeline/host/task_owners.hpp"
#include "stages/timeline/launches/device_sweep.hpp"
#include "stages/timeline/records/timeline_catalog.hpp"

namespace ada {

struct HostAnswers : BlamedTime {
  std::map<SyncSite, SyncTime> syncs;
  std::vector<Gap> longest_gaps;
  std::vector<OwnedTime> device_time;
};

struct HostCallTime {
  std::string_view name;
  std::int64_t count = 0;
  Nanos total = 0;
  Nanos self = 0;
};

// The stage of a profile's Recording::timeline. The profile's own analysis, which runs later, makes notes of
// its results. It makes one pass over the host's spans, beside the gaps and the points at which kernels were
// issued. All come in order of time, so only the open spans are held.
class TimelineAnalysis : public Analysis {
 public:
  // `index` and `task_list` are the profile's, and are whole before this starts.
  TimelineAnalysis(TimelineRecords& records, DeviceTasks device_tasks, SortSpace& space,
                   const TaskIndex& index, const TaskList& task_list);

  bool start(const Filter& filter) override;
  void add(std::span<const Row> rows) override;
  void finish(Recording& recording, Profile& profile) override;

  // Each has the largest first.
  [[nodiscard]] std::vector<FreeTime> free_time() const { return summed(false); }
  [[nodiscard]] std::vector<FreeTime> lead_in() const { return summed(true); }

  std::shared_ptr<const Catalog> catalog;
  TimelineContents contents;
  std::vector<KindFacts> facts;
  DeviceTasks tasks;
  SpanStore marks;  // see TimelineRecords

  // Under --step: from each device's first task of those steps to the next step's.
  std::map<int, Window> device_windows;
  // Where records of the device are lost, a gap may hold the lost tasks, and so gets no cause.
  bool tells_causes = true;
  // Gives a number for the part of the breakdown that a device's time is in. Its times never fall.
  std::function<std::int32_t(int device, Nanos time)> scope_at;
  HostProbes probes;
  std::unique_ptr<TaskLaunchers> launchers;  // if it is set, the sweep fills it

  // Once it has finished:
  HostAnswers answers;
  std::vector<HostCallTime> host_calls;  // the largest self time first

 private:
  // What is needed only during the pass.
  struct Sweep {
    Sweep(TimelineAnalysis& analysis, Window window);

    GapSorter::Cursor gap;
    CallStacks stacks;
    FreeTimeBlame blame;
    SyncCosts syncs;
    TaskOwners owners;
  };

  void list_issues(const Filter& filter);
  void catch_up(Nanos time);
  // As much of a gap as counts.
  [[nodiscard]] std::optional<DeviceGap> clipped(DeviceGap gap) const;
  [[nodiscard]] std::int32_t scope_of(const DeviceGap& gap) const;
  [[nodiscard]] std::vector<FreeTime> summed(bool of_lead_in) const;

  const Budget& budget_;
  const TaskIndex& index_;
  const TaskList& task_list_;
  BackwardSorter backward_;
  IssueSorter issues_;
  Durations unlaunched_;
  Window gap_window_;
  bool counts_lead_in_ = true;
  std::optional<Sweep> sweep_;
};

}  // namespace ada
