#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <string>
#include <string_view>
#include <tuple>

#include "core/text/hash.hpp"
#include "stages/capture/raw/reading/metadata.hpp"
#include "stages/capture/raw/tasks.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::capture::raw {

// The counters of a kernel. Those of a core that it did not use are zero.
struct KernelCounts {
  CoreCounts cube;
  CoreCounts vector;
};

struct CollectiveRun {
  Nanos start;
  Nanos end;
  Launch launch;
  std::int64_t bytes;
  bool is_in_graph;
};

// Hands CANN's calls and the devices' tasks to the timeline, under the names that an export gives them.
class TimelineEmitter {
 public:
  TimelineEmitter(const RawMetadata& metadata, const ImportTarget& target)
      : metadata_(metadata), target_(target), timeline_(target.timeline) {}

  PlaceId host_thread(std::uint32_t thread);
  // The group 0 is one that is not known.
  PlaceId group_thread(std::uint16_t device, Hash group, bool is_of_fused_ops = false);

  void add_call(const Call& call);
  // `counts` may be null.
  void add_task(const TaskRun& run, const KernelCounts* counts);
  // Names it by its type, its group, its number within that group and its run. Returns that name.
  std::string add_collective(PlaceId group_thread, TextId type, Hash group, std::int64_t number,
                             std::uint32_t run, const CollectiveRun& collective);
  void add_part(PlaceId group_thread, std::int64_t plane, const PartWork& part, Nanos start, Nanos end);

 private:
  using Ratios = std::array<double, 2 * pipe_names.size()>;

  struct TaskKind {
    KindId id;
    PlaceId stream;
    bool is_kernel;
    std::uint32_t blocks;
    KernelCounters* counters;  // null until it has some
  };

  TaskKind& task_kind(const TaskRun& run, std::size_t busiest_pipe);
  TaskKind add_task_kind(const TaskRun& run, std::size_t busiest_pipe);
  [[nodiscard]] Ratios ratios_of(const KernelCounts& counts) const;
  [[nodiscard]] CubeCounters cube_counters(const TaskRun& run, std::uint32_t blocks, const CoreCounts& cube,
                                           double mac_ratio) const;
  void add_launch(Launch launch, Nanos start, PlaceId thread);

  const RawMetadata& metadata_;
  const ImportTarget& target_;
  TimelineRecords& timeline_;
  std::uint64_t launches_ = 0;
  boost::unordered_flat_map<std::uint32_t, PlaceId> host_threads_;
  boost::unordered_flat_map<std::tuple<std::uint16_t, Hash, bool>, PlaceId> group_threads_;
  boost::unordered_flat_map<std::tuple<std::uint32_t, TextId, Level>, KindId, NumbersHash> call_kinds_;
  boost::unordered_flat_map<std::tuple<StreamKey, TextId, std::size_t, bool>, TaskKind, NumbersHash>
      task_kinds_;
  boost::unordered_flat_map<std::tuple<PlaceId, std::int64_t, TextId, CollectivePart::Role, std::int32_t>,
                            KindId>
      part_kinds_;
};

}  // namespace ada::capture::raw
