#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <optional>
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

// The collectives of one communicator on one device.
struct Group {
  std::uint16_t device;
  Hash id;  // 0 if it is not known
  bool has_fused_ops = false;

  auto operator<=>(const Group&) const = default;
};

struct CollectiveRun {
  Window time;
  Launch launch;
  Group group;
  TextId type;
  std::int64_t serial = 0;  // within the group
  std::uint32_t run = 1;    // a graph runs its collectives many times
  std::int64_t bytes = -1;
  bool is_in_graph;
};

// Hands CANN's calls and the devices' tasks to the timeline, under the names that an export gives them.
class TimelineEmitter {
 public:
  TimelineEmitter(const RawMetadata& metadata, const ImportTarget& target)
      : metadata_(metadata), target_(target), timeline_(target.timeline) {}

  PlaceId host_thread(std::uint32_t thread);

  void add_call(const Call& call);
  // `counts` is null if the task has none.
  void add_task(const TaskRun& run, const KernelCounts* counts);
  // Returns its name.
  std::string add_collective(const CollectiveRun& collective);
  void add_part(Group group, std::int64_t plane, const PartWork& part, Nanos start, Nanos end);

 private:
  using Ratios = std::array<double, 2 * pipe_names.size()>;

  struct TaskKind {
    KindId id;
    PlaceId stream;
    bool is_kernel;
    std::uint32_t blocks;
    KernelCounters* counters;  // null until it has some
  };

  [[nodiscard]] std::string name_of(Group group) const;
  PlaceId group_thread(Group group);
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
  std::map<Group, PlaceId> group_threads_;
  boost::unordered_flat_map<std::tuple<std::uint32_t, TextId, Level>, KindId, NumbersHash> call_kinds_;
  boost::unordered_flat_map<std::tuple<StreamKey, TextId, std::size_t, bool>, TaskKind, NumbersHash>
      task_kinds_;
  boost::unordered_flat_map<std::tuple<PlaceId, std::int64_t, TextId, PartAction, std::int32_t>, KindId>
      part_kinds_;
};

}  // namespace ada::capture::raw
