#pragma once

#include <array>
#include <map>
#include <vector>

#include "core/time/durations.hpp"
#include "stages/model/device_work.hpp"
#include "stages/timeline/launches/launch_join.hpp"

namespace ada {

// A stretch in which a device is free, with the launch of the task that ends it.
struct DeviceGap {
  Nanos start;
  Nanos issued;    // until here, the program had not asked for that task
  Nanos launched;  // until here, it waited in the queue
  Nanos end;
  Nanos launch;  // these two are not clamped; negative without a launch
  Nanos issue;
  Nanos in_unseen_graph;  // how much of it a graph ran for whose kernels were not recorded
  Nanos in_copies;        // how much of the time after the launch the device copied memory
  TrackId issuer;
  TrackId launcher;
  KindId task;
  std::int32_t device;
  bool is_lead_in;  // from the first step's start to the first task, and so no part of the free time

  // Where each FreeCause begins and ends.
  [[nodiscard]] std::array<Window, free_cause_names.size()> by_cause() const {
    if (launch < 0) return {{{end, end}, {end, end}, {end, end}, {start, end}}};
    return {{{start, issued}, {issued, launched}, {launched, end}, {end, end}}};
  }

  // The host's thread that a cause is blamed on.
  [[nodiscard]] TrackId track_for(FreeCause cause) const {
    return cause == FreeCause::not_issued ? issuer : launcher;
  }
};

using GapSorter = ExternalSorter<DeviceGap, ByKey<&DeviceGap::start>>;

// Finds the gaps between each device's kernels and collectives, which come in order of their starts.
class GapFinder {
 public:
  struct Task {
    Span span;
    int device;
    bool is_in_graph;
    const TaskLaunch* launch;  // may be null
  };

  // `host_start` is that of the first step, if there is one.
  GapFinder(GapSorter& gaps, std::optional<Nanos> host_start) : gaps_(gaps), host_start_(host_start) {}

  void add(const Task& task);
  void add_copy(int device, const Span& copy);
  void add_graph_wait(int device, const Span& wait);

  [[nodiscard]] Nanos time_of_unseen_graphs() const;

 private:
  struct Device {
    Nanos busy_until = -1;
    std::vector<Window> copies;   // that may reach into the next gap, by start and apart
    Nanos graph_seen_until = -1;  // the end of its latest replayed task
    IntervalUnion<> graph_waits;
    Window latest_wait{0, 0};  // empty once a kernel of its graph is seen
    Nanos earlier_unseen_graphs = 0;
    Nanos graph_waits_while_busy = 0;  // those before `busy_until`
  };

  GapSorter& gaps_;
  std::optional<Nanos> host_start_;
  std::map<int, Device> devices_;
};

// For reports that show the timeline: a track on each device whose spans say why it is free.
void add_gap_spans(const GapSorter& gaps, std::string_view device_name, TimelineRecords& records);

}  // namespace ada
