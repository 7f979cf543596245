#pragma once

#include "stages/capture/importer.hpp"
#include "stages/capture/kernels.hpp"
#include "stages/capture/notes.hpp"

namespace ada::capture {

struct ReadOptions {
  std::vector<CaptureFile> files;
  Surroundings surroundings;
  std::filesystem::path own_folder;  // where reports go without -o
  Needs needs;
  FilterOptions filter;
  Nanos gc_threshold = 0;
  std::size_t top = 10;
  // Gets the dump once its DeviceWork has all that the tables and the timeline give.
  std::function<void(Dump&)> add_job_files;
};

// A capture's stage in the graph. The reader fills in its members.
class CaptureAnalysis : public Analysis {
 public:
  CaptureAnalysis(ReadOptions read_options, const Budget& budget);

  bool start(const Filter& filter) override;
  void add(std::span<const Row> rows) override;
  void finish(Dump& dump, Profile& profile) override;

  ReadOptions options;
  std::shared_ptr<DeviceWork> work;
  Index index;
  std::optional<CollectiveSorter> collectives;
  std::shared_ptr<TimelineAnalysis> timeline;  // null without one
  MemoryLog memory;
  SpillArray<Span> unplaced_pauses;  // of Python's collector, whose clock is not tied to the kernels'

 private:
  void count_unplaced_pauses(Durations& pauses) const;
  void add_host_steps(DeviceWork& work) const;
  void keep_collectives(DeviceWork& work) const;
  void mark_unlike_calls(const KernelSummary& summary, Profile& profile) const;

  const Filter* filter_ = nullptr;
  std::optional<KernelSweep> sweep_;
};

}  // namespace ada::capture
