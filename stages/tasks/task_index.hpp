#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/model/catalog.hpp"
#include "stages/model/step_index.hpp"

namespace ada {

// The event of kernels whose core the profile does not name.
inline constexpr std::string_view unknown_core = "kernel";

// That of a TaskRole::driver. It lasts as long as its collective, so it is left out of the ranking.
inline constexpr std::string_view driver_event = "collective driver";

// How a span counts in its step.
enum class TaskRole : std::uint8_t {
  computing,
  communication,
  receive,            // communication that is also a pipeline's bubble
  driver,             // runs a collective that is a task of its own, and counts as neither
  collective_kernel,  // listed as communication, and mostly a second time as the collective that it runs
  gc_pause,
  host
};

constexpr bool communicates(TaskRole role) {
  return role == TaskRole::communication || role == TaskRole::receive || role == TaskRole::collective_kernel;
}

// What a task ran. Lists have ; between tensors and , between dimensions. Any text may be empty.
struct TaskWork {
  std::string_view type;
  std::string_view core;
  std::string_view input_shapes;
  std::string_view input_types;
  std::string_view input_formats;
  std::string_view output_shapes;
  std::string_view output_types;
  bool is_on_communication_core = false;
  bool is_driver = false;
};

// Where and when it ran, and how it counts.
struct TaskPosition {
  std::optional<int> device;
  std::int64_t stream = -1;
  StepNumber step = no_step;
  std::string_view model;
  TaskRole role = TaskRole::computing;
  bool has_type = false;  // of its own, not one taken from its name
};

// One pipe's busy share, weighted by the kernels' durations.
struct PipeLoad {
  double busy = 0;
  double time = 0;

  // A negative ratio stands for no value.
  void add(double ratio, Nanos duration) {
    if (ratio < 0) return;
    busy += ratio * static_cast<double>(duration);
    time += static_cast<double>(duration);
  }
};

// Both are by pipe. `more` may be shorter.
void add_loads(std::span<const PipeLoad> more, std::span<PipeLoad> sums);

// The counters of the cube cores, summed over the calls that have them.
struct CubeCounters {
  std::int64_t calls = 0;
  std::int64_t most_blocks = 0;
  double cycles = 0;      // over all cores
  double mac_cycles = 0;  // those in which the matrix unit was busy
  double core_time = 0;   // in microseconds, for one core

  void add(const CubeCounters& more);
};

// The kernels of one type and input shape on one core.
struct TaskGroup {
  // These three are in the catalog.
  NameId type;
  NameId event;  // the core, unless the kernels are drivers
  NameId shapes;
  NameId core;  // in TaskIndex::labels

  bool operator==(const TaskGroup&) const = default;
};

// The kernels of a group whose other operands are the same too.
struct Signature {
  std::uint32_t group;
  std::array<NameId, 4> operands;  // see TaskIndex::work_of()
  KindId kind;                     // for its tasks whose names are not needed
};

// What a Place of the catalog means for a task.
struct PlaceFacts {
  TaskRole role;
  bool has_type;
  NameId device;  // both in TaskIndex::labels
  NameId model;
  std::int64_t stream = -1;  // if the profile does not tell
};

// What a profile tells of its tasks, beyond their names and times.
struct TaskContents {
  bool steps = false;
  bool devices = false;
  bool models = false;
  bool types = false;  // of some task
  bool shapes = false;
  bool pipes = false;
  bool is_from_timeline = false;  // there is no table of tasks
};

// What the spans of a device's tasks refer to. Everything is numbered in the order of the input.
class TaskIndex {
 public:
  static constexpr std::uint32_t no_signature = ~std::uint32_t{0};

  // `usual_device` is that of tasks that name none.
  TaskIndex(std::string device_name, int usual_device, StepIndex& step_index);

  std::uint32_t add_signature(const TaskWork& work);
  KindId add_named_kind(std::uint32_t signature, std::string_view name, NameId arguments);
  KindId add_host_kind(const SpanKind& kind);
  PlaceId add_place(const TaskPosition& position);
  PlaceId add_host_place(Track track, StepNumber step = no_step);
  PlaceId in_step(PlaceId place, StepNumber step);
  std::size_t add_pipe(const std::string& pipe);

  void add_cube_counters(std::uint32_t signature, const CubeCounters& counters);
  // One for each pipe, to add to.
  std::span<PipeLoad> loads_of(std::uint32_t signature);

  // Frees the memory that only adding tasks needs.
  void finish();

  // Where names are not read, it is the type.
  [[nodiscard]] std::string_view name_of(KindId kind) const {
    return catalog->ops[catalog->kinds()[kind].op];
  }
  [[nodiscard]] const TaskGroup& group_of(std::uint32_t signature) const {
    return groups[signatures[signature].group];
  }
  [[nodiscard]] CubeCounters cube_of(std::uint32_t signature) const {
    return signature < cubes_.size() ? cubes_[signature] : CubeCounters();
  }
  [[nodiscard]] TaskWork work_of(std::uint32_t signature) const;
  [[nodiscard]] std::set<NameId> types() const;
  // By place: whether it holds kernels or collectives of that device.
  [[nodiscard]] std::vector<bool> work_places(int device) const;
  [[nodiscard]] bool has_tasks() const { return !signatures.empty(); }
  [[nodiscard]] bool is_driver(const TaskGroup& group) const {
    return !catalog->traits(group.event).on_device;
  }
  [[nodiscard]] int device_of(PlaceId place) const {
    return catalog->tracks[catalog->places[place].track].device;
  }

  StepIndex& steps;
  std::shared_ptr<Catalog> catalog = std::make_shared<Catalog>();
  std::vector<TaskGroup> groups;
  std::vector<Signature> signatures;
  std::vector<std::uint32_t> signature_of_kind;  // the host's kinds have none
  std::vector<PlaceFacts> places;                // beside those of the catalog
  std::vector<std::string> pipes;
  std::vector<std::vector<PipeLoad>> loads;  // by group, then by pipe; either list may end early
  Names labels;
  TaskContents contents;

 private:
  std::uint32_t add_group(const TaskWork& work);
  KindId add_kind(const SpanKind& kind, std::uint32_t signature);
  TrackId add_track(Track track);

  std::string device_name_;
  int usual_device_;
  Names operands_;
  std::vector<CubeCounters> cubes_;  // by signature; it may end early
  IdTable group_ids_;
  IdTable signature_ids_;
  boost::unordered_flat_map<std::array<NameId, 3>, KindId> named_kinds_;
  std::vector<KindId> latest_named_kinds_;  // by signature
  boost::unordered_flat_map<std::pair<PlaceId, StepNumber>, PlaceId> moved_places_;
  std::map<std::pair<std::string, std::int64_t>, TrackId> tracks_;
};

}  // namespace ada
