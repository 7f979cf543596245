#include "stages/capture/database/rows.hpp"

#include <fmt/format.h>

#include "core/model/limits.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/timeline_names.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/capture/capture_info.hpp"
#include "stages/capture/span_meanings.hpp"

namespace ada::capture {
namespace {

// The first number of a key, which keeps those of different tables apart.
enum Source : std::uint8_t { python, cann, collector, mstx, stream_row, kernel_row, group_row, plane_row };

constexpr std::int64_t most_devices = 1 << 16;
constexpr std::size_t most_remembered_texts = 32'768;

std::int64_t thread_in(std::int64_t global_tid) { return global_tid & 0xFFFF'FFFF; }

std::map<std::int64_t, std::string> names_in_enum(Database& database, std::string_view table) {
  if (database.columns_of(table).empty()) return {};
  const std::string rows =
      fmt::format("from {} where id between 0 and 65535 order by rowid limit 65536", table);
  std::vector<std::int64_t> ids;
  database.fetch(fmt::format("select collect(id) from (select id {})", rows), ids);
  std::vector<std::string> names = database.texts("select name " + rows);
  std::map<std::int64_t, std::string> by_id;
  for (std::size_t i = 0; i < std::min(ids.size(), names.size()); ++i) by_id[ids[i]] = std::move(names[i]);
  return by_id;
}

}  // namespace

DatabaseRows::DatabaseRows(Database& database, const ImportTarget& target)
    : database_(database),
      details_(target.details),
      timeline_(target.timeline),
      memory_(target.memory),
      problems_(target.recording.problems),
      stacks_(target.space.budget(), Budget::Cache::links),
      correlations_(target.space.budget(), Budget::Cache::links),
      tasks_(target.space.budget(), Budget::Cache::lookups),
      counters_(target.space.budget(), Budget::Cache::lookups) {
  const auto has = [&](std::string_view table) { return !database.columns_of(table).empty(); };
  if (has("TASK")) usual_device_ = database.number("select deviceId from TASK limit 1").value_or(0);
  for (const char* type : {"queue", "trace"}) {
    if (has("ENUM_API_TYPE"))
      api_types_[database.number(fmt::format("select id from ENUM_API_TYPE where name = '{}'", type))
                     .value_or(-2)] = type;
  }
  data_types_ = names_in_enum(database, "ENUM_HCCL_DATA_TYPE");
  modules_ = names_in_enum(database, "ENUM_MODULE");
  if (has("TASK_PMU_INFO")) find_counters();
  if (has("PYTORCH_API") && target.facts.profiler.empty()) target.facts.profiler = profilers::torch_npu;
}

void DatabaseRows::find_counters() {
  std::vector<std::int64_t> names;
  database_.fetch("select collect(id) from STRING_IDS where value like '%_ratio' or value like 'aic_total_%'",
                  names);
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

std::vector<TableScan> DatabaseRows::scans() {
  const auto call = [this](auto take) { return std::bind_front(take, this); };
  return {
      {"PYTORCH_CALLCHAINS", {"id", "stack", "stackDepth"}, call(&DatabaseRows::take_frame)},
      {"CONNECTION_IDS", {"id", "connectionId"}, call(&DatabaseRows::take_connection)},
      {"STEP_TIME", {"id", "startNs", "endNs"}, call(&DatabaseRows::take_step)},
      {"PYTORCH_API",
       {"startNs", "endNs", "globalTid", "name", "type", "callchainId", "connectionId",
        details_.arguments ? "inputShapes" : "", details_.arguments ? "inputDtypes" : "", "sequenceNumber",
        "fwdThreadId"},
       call(&DatabaseRows::take_python_call)},
      {"CANN_API",
       {"startNs", "endNs", "globalTid", "name", "connectionId"},
       call(&DatabaseRows::take_cann_call)},
      {"GC_RECORD", {"startNs", "endNs", "globalTid"}, call(&DatabaseRows::take_pause)},
      {"MSTX_EVENTS",
       {"startNs", "endNs", "globalTid", "message"},
       call(&DatabaseRows::take_range),
       "endNs > startNs"},
      {"COMPUTE_TASK_INFO",
       {"globalTaskId", "name", "taskType", "opType", "inputShapes", "inputDataTypes", "inputFormats",
        "outputShapes", "outputDataTypes", "blockNum|blockDim"},
       call(&DatabaseRows::take_kernel_info)},
      {"COMMUNICATION_TASK_INFO",
       {"globalTaskId", "taskType", "groupName", "planeId", "srcRank", "dstRank", "size"},
       call(&DatabaseRows::take_part_info)},
      {"TASK_PMU_INFO",
       {"globalTaskId", "name", "value*1e6"},
       call(&DatabaseRows::take_counter),
       pipes_.empty() ? "0"
                      : fmt::format("(name between {} and {} or name in ({}, {}))", pipes_.begin()->first,
                                    pipes_.rbegin()->first, cube_cycles_name_, cube_time_name_)},
      {"COMMUNICATION_OP",
       {"startNs", "endNs", "deviceId", "opName", "groupName", "connectionId", "count", "dataType"},
       call(&DatabaseRows::take_collective)},
      {"TASK",
       {"startNs", "endNs", "deviceId", "streamId", "globalTaskId", "taskType", "connectionId", "modelId"},
       call(&DatabaseRows::take_task)},
      {"MEMORY_RECORD",
       {"component", "timestamp|time_stamp", "totalAllocated|total_allocated", "totalReserved|total_reserved",
        "deviceId|device_id"},
       call(&DatabaseRows::take_memory_record)},
      {"OP_MEMORY",
       {"name", "size", "allocationTime|allocation_time", "releaseTime|release_time", "deviceId|device_id"},
       call(&DatabaseRows::take_allocation)},
      {"NPU_MEM",
       {"type", "timestampNs", "hbm", "ddr", "deviceId"},
       call(&DatabaseRows::take_process_memory)},
      {"NPU_MODULE_MEM",
       {"moduleId", "timestampNs", "totalReserved", "deviceId"},
       call(&DatabaseRows::take_module_memory)}};
}

bool DatabaseRows::is_span(Nanos start, Nanos end) {
  if (!is_time_span(start, end)) problems_.add(damaged_events, 0);
  return is_time_span(start, end);
}

bool DatabaseRows::is_id(std::int64_t id) {
  if (id > largest_row_id) problems_.add(damaged_events, 0);
  return is_row_id(id);
}

NameId DatabaseRows::text(std::int64_t id) {
  if (texts_.size() == most_remembered_texts) texts_.clear();
  const auto [known, is_new] = texts_.try_emplace(id);
  if (std::string scratch; is_new)
    known->second = timeline_.texts.intern(torch::without_addresses(database_.text_of(id), scratch));
  return known->second;
}

template <class Make>
DatabaseRows::KnownKind DatabaseRows::kind_of(const Key& key, Make make) {
  if (const auto known = kinds_.find(key); known != kinds_.end()) return known->second;
  const KindId kind = make();
  return kinds_[key] = {kind, torch::step_of_marker(timeline_.catalog->ops[timeline_.kinds[kind].op])};
}

template <class Make>
PlaceId DatabaseRows::thread_of(const std::array<std::int64_t, 4>& key, Make make) {
  if (const auto known = threads_.find(key); known != threads_.end()) return known->second;
  const PlaceId place = make();
  limits::threads.check(threads_.size());
  return threads_[key] = place;
}

int DatabaseRows::device_of(std::int64_t written) const {
  return static_cast<int>(written < 0 || written >= most_devices ? usual_device_ & (most_devices - 1)
                                                                 : written);
}

PlaceId DatabaseRows::host_thread(std::int64_t global_tid) {
  return timeline_.host_thread(thread_in(global_tid));
}

PlaceId DatabaseRows::group_thread(std::int64_t device, std::int64_t group) {
  return thread_of({group_row, device, group},
                   [&] { return timeline_.group_thread(device_of(device), text_view(group)); });
}

void DatabaseRows::take_frame(Cells row) {
  const auto [known, is_new] = user_frames_.try_emplace(row[1]);
  if (const std::string written = is_new ? database_.text_of(row[1]) : std::string();
      is_new && torch::is_user_frame(written)) {
    known->second = timeline_.texts.intern(written);
    timeline_.user_files.emplace(torch::file_of_frame(written));
  }
  limits::distinct_names.check(user_frames_.size());
  const NameId frame = known->second;
  if (frame == no_name || !is_id(row[0])) return;
  const auto id = static_cast<std::uint64_t>(row[0]);
  if (const Stack inner = stacks_[id]; inner.frame == no_name || row[2] < inner.depth)
    stacks_.set(id, {frame, row[2]});
}

void DatabaseRows::take_connection(Cells row) {
  if (is_id(row[0]) && row[1] >= 0)
    correlations_.set(static_cast<std::uint64_t>(row[0]), saturating_add(row[1], 1));
}

void DatabaseRows::take_step(Cells row) {
  if (row[0] >= 0 && is_span(row[1], row[2])) timeline_.host_steps[row[0]] = {row[1], row[2]};
}

void DatabaseRows::take_python_call(Cells row) {
  const auto [start, end] = std::pair(row[0], row[1]);
  if (!is_span(start, end)) return;
  const NameId name = text(row[3]);
  const NameId frame = is_id(row[5]) ? stacks_[static_cast<std::uint64_t>(row[5])].frame : no_name;
  const auto type = api_types_.find(row[4]);
  const bool is_op = type == api_types_.end();
  const bool is_queue = !is_op && type->second == "queue";
  const bool is_enqueue = is_queue && timeline_.texts[name].starts_with("Enqueue");
  const bool has_sequence_number = is_op && row[9] >= 0;
  const KnownKind kind = kind_of(
      {python, thread_in(row[2]), name, row[4], frame, row[7], row[8], has_sequence_number ? 1 : 0}, [&] {
        const std::array arguments{Argument{"Input Dims", text_view(row[7])},
                                   Argument{"Input type", text_view(row[8])}};
        const TorchSpan queue_end = is_enqueue ? TorchSpan::enqueue : TorchSpan::dequeue;
        const Names& texts = timeline_.texts;
        return timeline_.add_kind(
            host_thread(row[2]),
            is_op ? framework_call(texts[name], has_sequence_number, texts[frame])
                  : torch_call(is_queue ? queue_end : TorchSpan::python_function, texts[name], texts[frame]),
            timeline_.catalog->add_arguments(arguments));
      });
  const PlaceId thread = timeline_.facts[kind.id].thread;
  timeline_.add_span(start, end, kind.id);
  if (kind.step) timeline_.host_steps[*kind.step] = {start, end};
  // A backward node has its forward op's number, and names that op's thread.
  if (has_sequence_number)
    (row[10] > 0 ? timeline_.backward.targets : timeline_.backward.sources)
        .add({static_cast<std::uint64_t>(row[9]), start, thread});
  if (!is_queue || !is_id(row[6])) return;
  if (const std::int64_t correlation = correlations_[static_cast<std::uint64_t>(row[6])]; correlation > 0)
    (is_enqueue ? timeline_.enqueues : timeline_.dequeues).add({correlation, start, end, thread});
}

void DatabaseRows::take_cann_call(Cells row) {
  if (!is_span(row[0], row[1])) return;
  const auto make = [&] { return timeline_.add_kind(host_thread(row[2]), cann_call(text_view(row[3]))); };
  const KindId kind = kind_of({cann, thread_in(row[2]), row[3]}, make).id;
  timeline_.add_span(row[0], row[1], kind);
  if (row[4] >= 0)
    timeline_.launches.sources.add(
        {static_cast<std::uint64_t>(row[4]), row[0], timeline_.facts[kind].thread, kind});
}

void DatabaseRows::take_pause(Cells row) {
  const auto make = [&] {
    return timeline_.add_kind(timeline_.collector_thread(thread_in(row[2])),
                              OtherSpan{"GC", OtherSpan::Role::gc_pause});
  };
  if (is_span(row[0], row[1]))
    timeline_.add_span(row[0], row[1], kind_of({collector, thread_in(row[2])}, make).id);
}

void DatabaseRows::take_range(Cells row) {
  const auto make = [&] { return timeline_.add_kind(host_thread(row[2]), mstx_range(text_view(row[3]))); };
  if (is_span(row[0], row[1]))
    timeline_.add_span(row[0], row[1], kind_of({mstx, thread_in(row[2]), row[3]}, make).id);
}

void DatabaseRows::take_kernel_info(Cells row) {
  if (!is_id(row[0])) return;
  tasks_.set(static_cast<std::uint64_t>(row[0]),
             {.table = TaskInfo::Table::kernel,
              .kernel = {row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8], row[9]}});
}

void DatabaseRows::take_part_info(Cells row) {
  if (!is_id(row[0])) return;
  tasks_.set(static_cast<std::uint64_t>(row[0]),
             {.table = TaskInfo::Table::part, .part = {row[1], row[2], row[3], row[4], row[5], row[6]}});
}

void DatabaseRows::take_counter(Cells row) {
  if (!is_id(row[0]) || row[2] < 0) return;
  Counters counters = counters_[static_cast<std::uint64_t>(row[0])];
  const float value = 1 + (static_cast<float>(row[2]) / 1e6F);
  if (const auto pipe = pipes_.find(row[1]); pipe != pipes_.end()) counters.ratios[pipe->second] = value;
  if (row[1] == cube_cycles_name_) counters.cube_cycles = value;
  if (row[1] == cube_time_name_) counters.cube_time = value;
  counters_.set(static_cast<std::uint64_t>(row[0]), counters);
}

void DatabaseRows::take_task(Cells row) {
  const auto [start, end] = std::pair(row[0], row[1]);
  if (!is_span(start, end)) return;
  const TaskInfo info = is_id(row[4]) ? tasks_[static_cast<std::uint64_t>(row[4])] : TaskInfo{};
  if (info.table == TaskInfo::Table::part) {
    add_part(info.part, row[2], start, end);
    return;
  }
  const PlaceId stream = thread_of({stream_row, row[2], row[3]}, [&] {
    return timeline_.stream(device_of(row[2]), std::max<std::int64_t>(row[3], 0));
  });
  const auto make_task = [&] {
    return timeline_.add_kind(stream, stream_task(text_view(row[5]), {}, row[7]));
  };
  const KindId kind = info.table == TaskInfo::Table::kernel
                          ? kernel_kind(info.kernel, stream, row)
                          : kind_of({stream_row, stream, row[5]}, make_task).id;
  timeline_.add_span(start, end, kind);
  if (row[6] >= 0) timeline_.launches.targets.add({static_cast<std::uint64_t>(row[6]), start, stream});
}

KindId DatabaseRows::kernel_kind(const KernelInfo& info, PlaceId stream, Cells task) {
  Counters counters = counters_[static_cast<std::uint64_t>(task[4])];
  if (std::ranges::max(counters.ratios) - 1 > highest_pipe_ratio) {
    problems_.add(impossible_counters, 0);
    counters = {};
  }
  const auto* busiest = std::ranges::max_element(counters.ratios);
  const std::int64_t pipe = details_.arguments && *busiest > 1 ? busiest - counters.ratios.begin() : -1;
  const auto make = [&] {
    const TaskWork work{text_view(info.type),
                        text_view(info.core),
                        without_inner_quotes(text_view(info.input_shapes)),
                        text_view(info.input_types),
                        text_view(info.input_formats),
                        without_inner_quotes(text_view(info.output_shapes)),
                        text_view(info.output_types)};
    const std::array arguments{
        Argument{data_types_argument, details_.arguments ? work.input_types : ""},
        Argument{limiting_pipe_argument,
                 pipe < 0 ? std::string_view() : timeline_.pipes[static_cast<std::size_t>(pipe)]}};
    return timeline_.add_kind(stream, kernel_task(text_view(info.name), work, task[7]),
                              timeline_.catalog->add_arguments(arguments));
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

void DatabaseRows::add_part(const PartInfo& info, std::int64_t device, Nanos start, Nanos end) {
  const PlaceId plane = thread_of({plane_row, device, info.group, info.plane}, [&] {
    return timeline_.plane(group_thread(device, info.group), info.plane);
  });
  const CollectivePart part = collective_part(text_view(info.type), info.own_rank, info.peer, info.bytes);
  const auto make = [&] { return timeline_.add_kind(plane, part); };
  timeline_.add_span(
      start, end,
      kind_of({plane_row, plane, info.type, static_cast<std::int64_t>(part.role), part.peer}, make).id);
}

void DatabaseRows::take_collective(Cells row) {
  if (!is_span(row[0], row[1])) return;
  const PlaceId thread = group_thread(row[2], row[4]);
  const auto make = [&] {
    return timeline_.add_kind(
        thread, collective_call(text_view(row[3]), payload_bytes(row[6], data_types_[row[7]]), -1));
  };
  timeline_.add_span(row[0], row[1], kind_of({group_row, thread, row[3], row[6], row[7]}, make).id);
  if (row[5] >= 0) timeline_.launches.targets.add({static_cast<std::uint64_t>(row[5]), row[0], thread});
}

void DatabaseRows::take_memory_record(Cells row) {
  if (is_framework_pool(text_view(row[0]))) memory_.add_record(device_of(row[4]), {row[1], row[2], row[3]});
}

void DatabaseRows::take_allocation(Cells row) {
  if (const std::string_view op = text_view(row[0]); is_framework_allocation(op))
    memory_.add_allocation(op, device_of(row[4]), row[1], row[2], row[3]);
}

void DatabaseRows::take_process_memory(Cells row) {
  const std::int64_t bytes =
      saturating_add(std::max<std::int64_t>(row[2], 0), std::max<std::int64_t>(row[3], 0));
  if (is_whole_process(text_view(row[0]))) memory_.add_process_usage(device_of(row[4]), row[1], bytes);
}

void DatabaseRows::take_module_memory(Cells row) {
  const auto module = modules_.find(row[0]);
  if (module == modules_.end()) return;  // its bytes then count among the process's other memory
  memory_.add_owner_usage(is_framework_module(module->second) ? framework_owner : module->second,
                          device_of(row[3]), row[1], row[2]);
}

}  // namespace ada::capture
