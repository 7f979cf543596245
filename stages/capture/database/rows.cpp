#include "stages/capture/database/rows.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include <array>

#include "core/io/spill_array.hpp"
#include "core/model/limits.hpp"
#include "core/text/hash.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/timeline_names.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/capture/span_meanings.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::capture {
namespace {

// The first number of a key, which keeps those of different tables apart.
enum Source : std::uint8_t { python, cann, collector, mstx, stream_row, kernel_row, group_row, plane_row };

constexpr std::int64_t most_devices = 1 << 16;
constexpr std::size_t most_remembered_texts = 32'768;

std::int64_t thread_in(std::int64_t global_tid) { return global_tid & 0xFFFF'FFFF; }

std::map<std::int64_t, std::string> names_in_enum(Database& database, std::string_view table) {
  std::map<std::int64_t, std::string> names;
  if (!database.has_table(table)) return names;
  database.for_each_row(
      fmt::format("select id, name from {} where id between 0 and 65535 order by rowid limit 65536", table),
      [&](Database::Row row) { names[row.number(0).value_or(0)] = row.text(1); });
  return names;
}

// Turns the rows of a profiler's database into a timeline's records. Tables have no index to
// join them by, so those that others refer to come first, and go into arrays by their ids.
class TimelineRows : public TableReader {
 public:
  TimelineRows(Database& database, const ImportTarget& target)
      : database_(database),
        target_(target),
        stacks_(target.space.budget(), Budget::Cache::links),
        correlations_(target.space.budget(), Budget::Cache::links),
        tasks_(target.space.budget(), Budget::Cache::lookups),
        counters_(target.space.budget(), Budget::Cache::lookups) {
    if (database.has_table("TASK"))
      usual_device_ = database.number("select deviceId from TASK limit 1").value_or(0);
    for (const char* type : {"queue", "trace"}) {
      if (database.has_table("ENUM_API_TYPE"))
        api_types_[database.number(fmt::format("select id from ENUM_API_TYPE where name = '{}'", type))
                       .value_or(-2)] = type;
    }
    data_types_ = names_in_enum(database, "ENUM_HCCL_DATA_TYPE");
    modules_ = names_in_enum(database, "ENUM_MODULE");
    if (database.has_table("TASK_PMU_INFO")) find_counters();
    if (database.has_table("PYTORCH_API") && target.facts.profiler.empty())
      target.facts.profiler = profilers::torch_npu;
  }

  [[nodiscard]] std::vector<TableScan> scans() override {
    const auto call = [this](auto take) { return std::bind_front(take, this); };
    return {
        {"PYTORCH_CALLCHAINS", "id stack stackDepth", call(&TimelineRows::take_frame)},
        {"CONNECTION_IDS", "id connectionId", call(&TimelineRows::take_connection)},
        {"STEP_TIME", "id startNs endNs", call(&TimelineRows::take_step)},
        {"PYTORCH_API",
         fmt::format(
             "startNs endNs globalTid name type callchainId connectionId {} sequenceNumber fwdThreadId",
             target_.details.arguments ? "inputShapes inputDtypes" : "null null"),
         call(&TimelineRows::take_python_call)},
        {"CANN_API", "startNs endNs globalTid name connectionId", call(&TimelineRows::take_cann_call)},
        {"GC_RECORD", "startNs endNs globalTid", call(&TimelineRows::take_pause)},
        {"MSTX_EVENTS", "startNs endNs globalTid message", call(&TimelineRows::take_range),
         "endNs > startNs"},
        {"COMPUTE_TASK_INFO",
         "globalTaskId name taskType opType inputShapes inputDataTypes inputFormats outputShapes "
         "outputDataTypes blockNum|blockDim",
         call(&TimelineRows::take_kernel_info)},
        {"COMMUNICATION_TASK_INFO", "globalTaskId taskType groupName planeId srcRank dstRank size",
         call(&TimelineRows::take_part_info)},
        {"TASK_PMU_INFO", "globalTaskId name value*1e6", call(&TimelineRows::take_counter),
         pipes_.empty() ? "0"
                        : fmt::format("(name between {} and {} or name in ({}, {}))", pipes_.begin()->first,
                                      pipes_.rbegin()->first, cube_cycles_name_, cube_time_name_)},
        {"COMMUNICATION_OP", "startNs endNs deviceId opName groupName connectionId count dataType",
         call(&TimelineRows::take_collective)},
        {"TASK", "startNs endNs deviceId streamId globalTaskId taskType connectionId modelId",
         call(&TimelineRows::take_task)},
        {"MEMORY_RECORD",
         "component timestamp|time_stamp totalAllocated|total_allocated totalReserved|total_reserved "
         "deviceId|device_id",
         call(&TimelineRows::take_memory_record)},
        {"OP_MEMORY", "name size allocationTime|allocation_time releaseTime|release_time deviceId|device_id",
         call(&TimelineRows::take_allocation)},
        {"NPU_MEM", "type timestampNs hbm ddr deviceId", call(&TimelineRows::take_process_memory)},
        {"NPU_MODULE_MEM", "moduleId timestampNs totalReserved deviceId",
         call(&TimelineRows::take_module_memory)}};
  }

 private:
  using Cells = TableScan::Cells;

  static constexpr std::size_t most_pipes = 16;

  // Of one task. Each is 1 more than the database has, so that 0 stands for none.
  struct Counters {
    std::array<float, most_pipes> ratios;
    float cube_cycles;
    float cube_time;  // in nanoseconds
  };

  struct Stack {
    NameId frame;  // the innermost of the user's
    std::int64_t depth;
  };

  // Each is the id of a text, or else a plain number.
  struct KernelInfo {
    std::int64_t name, core, type, input_shapes, input_types, input_formats, output_shapes, output_types,
        blocks;
  };
  struct PartInfo {
    std::int64_t type, group, plane, own_rank, peer, bytes;
  };
  struct TaskInfo {
    enum class Table : std::uint8_t { none, kernel, part } table;
    union {
      KernelInfo kernel;
      PartInfo part;
    };
  };

  struct KnownKind {
    KindId id;
    std::optional<std::int64_t> step;  // if it marks one
  };

  using Key = std::array<std::int64_t, 12>;  // what a kind is made from, after its thread

  struct KeyHash {
    using is_avalanching = void;
    std::size_t operator()(const Key& key) const { return XXH3_64bits(key.data(), sizeof key); }
  };

  void take_frame(Cells row) {
    const NameId frame = find_or_add(user_frames_, row[1], [&] {
      const std::string written = database_.text_of(row[1]);
      if (!torch::is_user_frame(written)) return no_name;
      timeline_.user_files.emplace(torch::file_of_frame(written));
      return timeline_.texts.intern(written);
    });
    limits::distinct_names.check(user_frames_.size());
    if (frame == no_name || !is_id(row[0])) return;
    if (const Stack inner = stacks_[row[0]]; inner.frame == no_name || row[2] < inner.depth)
      stacks_.set(row[0], {frame, row[2]});
  }

  void take_connection(Cells row) {
    if (is_id(row[0]) && row[1] >= 0) correlations_.set(row[0], saturating_add(row[1], 1));
  }

  void take_python_call(Cells row) {
    const auto [start, end] = std::pair(row[0], row[1]);
    if (!is_span(start, end)) return;
    const NameId name = text(row[3]);
    const NameId frame = is_id(row[5]) ? stacks_[row[5]].frame : no_name;
    const auto type = api_types_.find(row[4]);
    const bool is_op = type == api_types_.end();
    const bool is_queue = !is_op && type->second == "queue";
    const bool is_enqueue = is_queue && timeline_.texts[name].starts_with("Enqueue");
    const bool has_sequence_number = is_op && row[9] >= 0;
    const auto make = [&] {
      const std::array arguments{Argument{"Input Dims", text_view(row[7])},
                                 Argument{"Input type", text_view(row[8])}};
      const Names& texts = timeline_.texts;
      HostCall call = torch_call(TorchSpan::python_function, texts[name], texts[frame]);
      if (is_op) call = framework_call(texts[name], has_sequence_number, texts[frame]);
      if (is_queue) call = queue_call(texts[name], is_enqueue, texts[frame]);
      return timeline_.add_kind(host_thread(row[2]), call, timeline_.catalog->add_arguments(arguments));
    };
    const KnownKind kind = kind_of(
        {python, thread_in(row[2]), name, row[4], frame, row[7], row[8], has_sequence_number ? 1 : 0}, make);
    const PlaceId thread = timeline_.facts[kind.id].thread;
    timeline_.add_span(start, end, kind.id);
    if (kind.step) timeline_.host_steps[*kind.step] = {start, end};
    // A backward node has its forward op's number, and names that op's thread.
    if (has_sequence_number)
      (row[10] > 0 ? timeline_.backward.targets : timeline_.backward.sources)
          .add({static_cast<std::uint64_t>(row[9]), start, thread});
    if (!is_queue || !is_id(row[6])) return;
    if (const std::int64_t correlation = correlations_[row[6]]; correlation > 0)
      (is_enqueue ? timeline_.enqueues : timeline_.dequeues).add({correlation, start, end, thread});
  }

  void take_cann_call(Cells row) {
    if (!is_span(row[0], row[1])) return;
    const auto make = [&] { return timeline_.add_kind(host_thread(row[2]), cann_call(text_view(row[3]))); };
    const KindId kind = kind_of({cann, thread_in(row[2]), row[3]}, make).id;
    timeline_.add_span(row[0], row[1], kind);
    if (row[4] >= 0)
      timeline_.launches.sources.add(
          {static_cast<std::uint64_t>(row[4]), row[0], timeline_.facts[kind].thread, kind});
  }

  void take_pause(Cells row) {
    const auto make = [&] { return add_gc_kind(timeline_, thread_in(row[2])); };
    if (is_span(row[0], row[1]))
      timeline_.add_span(row[0], row[1], kind_of({collector, thread_in(row[2])}, make).id);
  }

  void take_range(Cells row) {
    const auto make = [&] { return timeline_.add_kind(host_thread(row[2]), mstx_range(text_view(row[3]))); };
    if (is_span(row[0], row[1]))
      timeline_.add_span(row[0], row[1], kind_of({mstx, thread_in(row[2]), row[3]}, make).id);
  }

  void take_step(Cells row) {
    if (row[0] >= 0 && is_span(row[1], row[2])) timeline_.host_steps[row[0]] = {row[1], row[2]};
  }

  void take_kernel_info(Cells row) {
    if (!is_id(row[0])) return;
    tasks_.set(row[0], {.table = TaskInfo::Table::kernel,
                        .kernel = {row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8], row[9]}});
  }

  void take_part_info(Cells row) {
    if (is_id(row[0]))
      tasks_.set(row[0],
                 {.table = TaskInfo::Table::part, .part = {row[1], row[2], row[3], row[4], row[5], row[6]}});
  }

  void take_counter(Cells row) {
    if (!is_id(row[0]) || row[2] < 0) return;
    Counters counters = counters_[row[0]];
    const float value = 1 + (static_cast<float>(row[2]) / 1e6F);
    if (const auto pipe = pipes_.find(row[1]); pipe != pipes_.end()) counters.ratios[pipe->second] = value;
    if (row[1] == cube_cycles_name_) counters.cube_cycles = value;
    if (row[1] == cube_time_name_) counters.cube_time = value;
    counters_.set(row[0], counters);
  }

  void take_task(Cells row) {
    const auto [start, end] = std::pair(row[0], row[1]);
    if (!is_span(start, end)) return;
    const TaskInfo info = is_id(row[4]) ? tasks_[row[4]] : TaskInfo{};
    if (info.table == TaskInfo::Table::part) {
      add_part(info.part, row[2], start, end);
      return;
    }
    const PlaceId stream = thread_of({stream_row, row[2], row[3]}, [&] {
      return timeline_.place_of(TimelineThread::stream(device_of(row[2]), std::max<std::int64_t>(row[3], 0)));
    });
    const auto make_task = [&] {
      return timeline_.add_kind(stream, stream_task(text_view(row[5]), {}, false));
    };
    const KindId kind = info.table == TaskInfo::Table::kernel
                            ? kernel_kind(info.kernel, stream, row)
                            : kind_of({stream_row, stream, row[5]}, make_task).id;
    timeline_.add_span(start, end, kind);
    if (row[6] >= 0) timeline_.launches.targets.add({static_cast<std::uint64_t>(row[6]), start, stream});
  }

  void take_collective(Cells row) {
    if (!is_span(row[0], row[1])) return;
    const PlaceId thread = group_thread(row[2], row[4]);
    const auto make = [&] {
      return timeline_.add_kind(thread, collective_call(text_view(row[3]), text_view(row[4]),
                                                        payload_bytes(row[6], data_types_[row[7]]), false));
    };
    timeline_.add_span(row[0], row[1], kind_of({group_row, thread, row[3], row[6], row[7]}, make).id);
    if (row[5] >= 0) timeline_.launches.targets.add({static_cast<std::uint64_t>(row[5]), row[0], thread});
  }

  void take_memory_record(Cells row) {
    if (is_framework_pool(text_view(row[0]))) memory_.add_record(device_of(row[4]), {row[1], row[2], row[3]});
  }

  void take_allocation(Cells row) {
    if (const std::string_view op = text_view(row[0]); is_framework_allocation(op))
      memory_.add_allocation(op, device_of(row[4]), row[1], row[2], row[3]);
  }

  void take_process_memory(Cells row) {
    const std::int64_t bytes =
        saturating_add(std::max<std::int64_t>(row[2], 0), std::max<std::int64_t>(row[3], 0));
    if (is_whole_process(text_view(row[0]))) memory_.add_process_usage(device_of(row[4]), row[1], bytes);
  }

  void take_module_memory(Cells row) {
    const auto module = modules_.find(row[0]);
    if (module == modules_.end()) return;  // its bytes then count among the process's other memory
    memory_.add_owner_usage(is_framework_module(module->second) ? framework_owner : module->second,
                            device_of(row[3]), row[1], row[2]);
  }

  KindId kernel_kind(const KernelInfo& info, PlaceId stream, Cells task) {
    Counters counters = counters_[task[4]];
    if (std::ranges::max(counters.ratios) - 1 > highest_pipe_ratio) {
      problems_.add(impossible_counters, 0);
      counters = {};
    }
    const auto* busiest = std::ranges::max_element(counters.ratios);
    const std::int64_t pipe =
        target_.details.arguments && *busiest > 1 ? busiest - counters.ratios.begin() : -1;
    const auto make = [&] {
      const TaskWork work{text_view(info.type),
                          text_view(info.core),
                          without_inner_quotes(text_view(info.input_shapes)),
                          text_view(info.input_types),
                          text_view(info.input_formats),
                          without_inner_quotes(text_view(info.output_shapes)),
                          text_view(info.output_types)};
      return add_kernel_kind(target_, stream, kernel_task(text_view(info.name), work, is_given(task[7])),
                             pipe < 0 ? std::nullopt : std::optional<std::size_t>(pipe));
    };
    const KindId kind =
        kind_of({kernel_row, stream, info.name, info.core, info.type, info.input_shapes, info.input_types,
                 info.input_formats, info.output_shapes, info.output_types, pipe, is_given(task[7]) ? 1 : 0},
                make)
            .id;
    if (*busiest == 0) return kind;

    std::array<double, most_pipes> ratios{};
    for (std::size_t i = 0; i < most_pipes; ++i) ratios[i] = counters.ratios[i] - 1.0;
    KernelCounters& sums = timeline_.kernel_counters[kind];
    sums.add_ratios(std::span(ratios).first(timeline_.pipes.size()), task[1] - task[0]);
    if (const double cycles = counters.cube_cycles - 1.0; mac_pipe_ && ratios[*mac_pipe_] > 0 && cycles > 0)
      sums.cube.add({1, info.blocks, cycles, ratios[*mac_pipe_] * cycles,
                     std::max(0.0, counters.cube_time - 1.0) / microsecond});
    return kind;
  }

  void add_part(const PartInfo& info, std::int64_t device, Nanos start, Nanos end) {
    const PlaceId plane = thread_of({plane_row, device, info.group, info.plane}, [&] {
      return timeline_.plane(group_thread(device, info.group), info.plane);
    });
    const CollectivePart part = collective_part(text_view(info.type), info.own_rank, info.peer, info.bytes);
    const auto make = [&] { return timeline_.add_kind(plane, part); };
    timeline_.add_span(
        start, end,
        kind_of({plane_row, plane, info.type, static_cast<std::int64_t>(part.action), part.peer}, make).id);
  }

  bool is_span(Nanos start, Nanos end) {
    if (!is_time_span(start, end)) problems_.add(damaged_events, 0);
    return is_time_span(start, end);
  }

  bool is_id(std::int64_t id) {
    if (id > largest_row_id) problems_.add(damaged_events, 0);
    return is_row_id(id);
  }

  NameId text(std::int64_t id) {
    if (texts_.size() == most_remembered_texts) texts_.clear();
    return find_or_add(texts_, id, [&] {
      std::string scratch;
      return timeline_.texts.intern(torch::without_addresses(database_.text_of(id), scratch));
    });
  }

  std::string_view text_view(std::int64_t id) { return timeline_.texts[text(id)]; }

  [[nodiscard]] int device_of(std::int64_t written) const {
    return static_cast<int>(written < 0 || written >= most_devices ? usual_device_ & (most_devices - 1)
                                                                   : written);
  }

  template <class Make>
  PlaceId thread_of(const std::array<std::int64_t, 4>& key, Make make) {
    return find_or_add(threads_, key, [&] {
      limits::threads.check(threads_.size());
      return make();
    });
  }

  PlaceId host_thread(std::int64_t global_tid) { return timeline_.host_thread(thread_in(global_tid)); }

  PlaceId group_thread(std::int64_t device, std::int64_t group) {
    return thread_of({group_row, device, group},
                     [&] { return timeline_.group_thread(device_of(device), text_view(group)); });
  }

  void find_counters() {
    std::vector<std::int64_t> names;
    database_.fetch(
        "select collect(id) from STRING_IDS where value like '%_ratio' or value like 'aic_total_%'", names);
    for (const std::int64_t id : names) {
      const std::string name = database_.text_of(id);
      if (name == "aic_total_cycles") cube_cycles_name_ = id;
      if (name == "aic_total_time") cube_time_name_ = id;
      const std::optional<std::string> pipe = pipe_of_column(name);
      if (!pipe || pipes_.size() == most_pipes) continue;
      if (pipe == "aic_mac") mac_pipe_ = timeline_.pipes.size();
      pipes_[id] = timeline_.pipes.size();
      timeline_.pipes.push_back(*pipe);
    }
  }

  template <class Make>
  KnownKind kind_of(const Key& key, Make make) {
    return find_or_add(kinds_, key, [&] {
      const KindId kind = make();
      return KnownKind{kind, torch::step_of_marker(timeline_.catalog->ops[timeline_.kinds[kind].op])};
    });
  }

  Database& database_;
  const ImportTarget& target_;
  TimelineRecords& timeline_ = target_.timeline;
  MemoryLog& memory_ = target_.memory;
  Problems& problems_ = target_.recording.problems;

  std::int64_t usual_device_ = 0;
  std::map<std::int64_t, std::string> api_types_;
  std::map<std::int64_t, std::string> data_types_;
  std::map<std::int64_t, std::string> modules_;  // of the driver
  std::map<std::int64_t, std::size_t> pipes_;    // by the id of the ratio's name
  std::optional<std::size_t> mac_pipe_;
  std::int64_t cube_cycles_name_ = Database::null;
  std::int64_t cube_time_name_ = Database::null;
  boost::unordered_flat_map<std::array<std::int64_t, 4>, PlaceId> threads_;

  SpillArray<Stack> stacks_;
  SpillArray<std::int64_t> correlations_;  // plus 1
  SpillArray<TaskInfo> tasks_;
  SpillArray<Counters> counters_;

  // Names that differ only in an address each have an id in the database, so this is emptied now and then.
  boost::unordered_flat_map<std::int64_t, NameId> texts_;
  boost::unordered_flat_map<Key, KnownKind, KeyHash> kinds_;
  boost::unordered_flat_map<std::int64_t, NameId> user_frames_;  // no_name for a library's
};

}  // namespace

std::unique_ptr<TableReader> make_timeline_rows(Database& database, const ImportTarget& target) {
  return std::make_unique<TimelineRows>(database, target);
}

}  // namespace ada::capture
