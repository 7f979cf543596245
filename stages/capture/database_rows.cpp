#include "stages/capture/database_rows.hpp"

#include <fmt/format.h>

#include "core/model/limits.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/timeline_names.hpp"

namespace ada::capture {
namespace {

// The database has no processes, so these stand in for those of the JSON.
constexpr std::int64_t python_pid = 1;
constexpr std::int64_t cann_pid = 2;
constexpr std::int64_t gc_pid = 3;
constexpr std::int64_t first_device_pid = 4;
constexpr std::int64_t most_devices = 1 << 16;
constexpr std::int64_t threads_of_a_group = 1000;

constexpr std::int64_t largest_row_id = std::int64_t{1} << 32;
constexpr std::size_t most_remembered_texts = 32'768;

std::int64_t thread_in(std::int64_t global_tid) { return global_tid & 0xFFFF'FFFF; }

}  // namespace

DatabaseRows::DatabaseRows(Database& database, bool details, const Budget& budget, TimelineEvents& timeline,
                           MemoryLog& memory, Problems& problems)
    : database_(database),
      details_(details),
      timeline_(timeline),
      memory_(memory),
      problems_(problems),
      stacks_(budget, Budget::Cache::links),
      correlations_(budget, Budget::Cache::links),
      tasks_(budget, Budget::Cache::lookups),
      ratios_(budget, Budget::Cache::lookups) {
  timeline.process_names = {{python_pid, "Python"}, {cann_pid, "CANN"}, {gc_pid, "Python GC"}};
  const auto has = [&](std::string_view table) { return !database.columns_of(table).empty(); };
  if (has("TASK")) usual_device_ = database.number("select deviceId from TASK limit 1").value_or(0);
  for (const char* type : {"queue", "trace"}) {
    if (has("ENUM_API_TYPE"))
      api_types_[database.number(fmt::format("select id from ENUM_API_TYPE where name = '{}'", type))
                     .value_or(-2)] = type;
  }
  std::vector<std::int64_t> type_ids;
  if (has("ENUM_HCCL_DATA_TYPE"))
    database.fetch("select collect(id) from ENUM_HCCL_DATA_TYPE where id between 0 and 65535", type_ids);
  for (const std::int64_t id : type_ids) {
    for (std::string& name :
         database.texts(fmt::format("select name from ENUM_HCCL_DATA_TYPE where id = {}", id)))
      data_types_[id] = std::move(name);
  }
  std::vector<std::int64_t> ratio_names;
  if (has("TASK_PMU_INFO"))
    database.fetch("select collect(id) from STRING_IDS where value like '%_ratio'", ratio_names);
  for (const std::int64_t id : ratio_names) {
    const std::optional<std::string> pipe = pipe_of_column(database.text_of(id));
    if (!pipe || pipes_.size() == most_pipes) continue;
    pipes_[id] = timeline.pipes.size();
    timeline.pipes.push_back(*pipe);
  }
}

std::vector<DatabaseRows::TableScan> DatabaseRows::scans() const {
  return {
      {"PYTORCH_CALLCHAINS", {"id", "stack", "stackDepth"}, &DatabaseRows::take_frame},
      {"CONNECTION_IDS", {"id", "connectionId"}, &DatabaseRows::take_connection},
      {"STEP_TIME", {"id", "startNs", "endNs"}, &DatabaseRows::take_step},
      {"PYTORCH_API",
       {"startNs", "endNs", "globalTid", "name", "type", "callchainId", "connectionId",
        details_ ? "inputShapes" : "", details_ ? "inputDtypes" : ""},
       &DatabaseRows::take_python_call},
      {"CANN_API", {"startNs", "endNs", "globalTid", "name", "connectionId"}, &DatabaseRows::take_cann_call},
      {"GC_RECORD", {"startNs", "endNs", "globalTid"}, &DatabaseRows::take_pause},
      {"COMPUTE_TASK_INFO",
       {"globalTaskId", "name", "taskType", "opType", "inputShapes", "inputDataTypes"},
       &DatabaseRows::take_kernel_info},
      {"COMMUNICATION_TASK_INFO",
       {"globalTaskId", "taskType", "groupName", "planeId", "dstRank"},
       &DatabaseRows::take_part_info},
      {"TASK_PMU_INFO",
       {"globalTaskId", "name", "value*1e6"},
       &DatabaseRows::take_ratio,
       pipes_.empty() ? "0"
                      : fmt::format("name between {} and {}", pipes_.begin()->first, pipes_.rbegin()->first)},
      {"COMMUNICATION_OP",
       {"startNs", "endNs", "deviceId", "opName", "groupName", "connectionId", "count", "dataType"},
       &DatabaseRows::take_collective},
      {"TASK",
       {"startNs", "endNs", "deviceId", "streamId", "globalTaskId", "taskType", "connectionId"},
       &DatabaseRows::take_task},
      {"MEMORY_RECORD",
       {"component", "timestamp|time_stamp", "totalAllocated|total_allocated", "totalReserved|total_reserved",
        "deviceId|device_id"},
       &DatabaseRows::take_memory_record},
      {"OP_MEMORY",
       {"name", "size", "allocationTime|allocation_time", "releaseTime|release_time", "deviceId|device_id"},
       &DatabaseRows::take_allocation}};
}

bool DatabaseRows::is_span(Nanos start, Nanos end) {
  if (start < 0 || end < start || end > forever / 2) problems_.add(damaged_events, 0);
  return start >= 0 && end >= start && end <= forever / 2;
}

bool DatabaseRows::is_id(std::int64_t id) {
  if (id >= largest_row_id) problems_.add(damaged_events, 0);
  return id >= 0 && id < largest_row_id;
}

NameId DatabaseRows::text(std::int64_t id) {
  if (texts_.size() == most_remembered_texts) texts_.clear();
  const auto [known, is_new] = texts_.try_emplace(id);
  if (std::string scratch; is_new)
    known->second = timeline_.texts.intern(without_addresses(database_.text_of(id), scratch));
  return known->second;
}

template <class Make>
DatabaseRows::KnownKind DatabaseRows::kind_of(const std::array<std::int64_t, 8>& key, Make make) {
  if (const auto known = kinds_.find(key); known != kinds_.end()) return known->second;
  const RawKind kind = make();
  return kinds_[key] = {timeline_.add_kind(kind), step_of_marker(timeline_.texts[kind.name])};
}

std::int64_t DatabaseRows::device_pid(std::int64_t device, bool communicates) {
  device = device < 0 || device >= most_devices ? usual_device_ & (most_devices - 1) : device;
  const std::int64_t pid = first_device_pid + (2 * device) + (communicates ? 1 : 0);
  if (timeline_.process_names.try_emplace(pid, communicates ? "HCCL" : "Ascend Hardware").second)
    timeline_.process_labels[pid] = fmt::format("NPU {}", device);
  return pid;
}

ThreadKey DatabaseRows::group_thread(std::int64_t device, std::int64_t group) {
  const std::int64_t number = groups_.try_emplace(group, std::ssize(groups_)).first->second;
  const ThreadKey thread{device_pid(device, true), number * threads_of_a_group};
  if (!timeline_.thread_names.contains(thread)) {
    timeline_.thread_names[thread] = fmt::format("Group {} Communication", timeline_.texts[text(group)]);
    timeline_.thread_of(thread);
  }
  return thread;
}

void DatabaseRows::take_frame(Cells row) {
  const auto [known, is_new] = user_frames_.try_emplace(row[1]);
  if (const std::string written = is_new ? database_.text_of(row[1]) : std::string();
      is_new && is_user_frame(written)) {
    known->second = timeline_.texts.intern(written);
    timeline_.user_files.emplace(file_of_frame(written));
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
  const ThreadKey thread{python_pid, thread_in(row[2])};
  const NameId name = text(row[3]);
  const NameId frame = is_id(row[5]) ? stacks_[static_cast<std::uint64_t>(row[5])].frame : no_name;
  const auto type = api_types_.find(row[4]);
  const bool is_queue = type != api_types_.end() && type->second == "queue";
  const bool is_enqueue = is_queue && timeline_.texts[name].starts_with("Enqueue");
  const KnownKind kind = kind_of({python_pid, thread.tid, name, row[4], frame, row[7], row[8]}, [&] {
    std::string_view category = type == api_types_.end() ? "cpu_op" : "python_function";
    if (is_queue) category = is_enqueue ? "enqueue" : "dequeue";
    const std::array arguments{Argument{"Input Dims", timeline_.texts[text(row[7])]},
                               Argument{"Input type", timeline_.texts[text(row[8])]}};
    return RawKind{.thread = timeline_.thread_of(thread),
                   .name = name,
                   .category = timeline_.texts.intern(category),
                   .frame = frame,
                   .arguments = timeline_.catalog.add_arguments(arguments)};
  });
  timeline_.add_span(start, end, kind.id);
  if (kind.step) timeline_.host_steps[*kind.step] = {start, end};
  if (!is_queue || !is_id(row[6])) return;
  if (const std::int64_t correlation = correlations_[static_cast<std::uint64_t>(row[6])]; correlation > 0)
    (is_enqueue ? timeline_.enqueues : timeline_.dequeues)
        .add({correlation, start, end, timeline_.kinds[kind.id].thread});
}

void DatabaseRows::take_cann_call(Cells row) {
  if (!is_span(row[0], row[1])) return;
  const ThreadKey thread{cann_pid, thread_in(row[2])};
  const KindId kind = kind_of({cann_pid, thread.tid, row[3]}, [&] {
                        return RawKind{.thread = timeline_.thread_of(thread), .name = text(row[3])};
                      }).id;
  timeline_.add_span(row[0], row[1], kind);
  if (row[4] >= 0)
    timeline_.flow_starts.add({static_cast<std::uint64_t>(row[4]), row[0], timeline_.kinds[kind].thread});
}

void DatabaseRows::take_pause(Cells row) {
  const ThreadKey thread{gc_pid, thread_in(row[2])};
  const auto make = [&] {
    return RawKind{.thread = timeline_.thread_of(thread), .name = timeline_.texts.intern("GC")};
  };
  if (is_span(row[0], row[1])) timeline_.add_span(row[0], row[1], kind_of({gc_pid, thread.tid}, make).id);
}

void DatabaseRows::take_kernel_info(Cells row) {
  if (is_id(row[0]))
    tasks_.set(static_cast<std::uint64_t>(row[0]),
               {TaskInfo::Kind::kernel, row[1], row[2], row[3], row[4], details_ ? row[5] : Database::null});
}

void DatabaseRows::take_part_info(Cells row) {
  if (is_id(row[0]))
    tasks_.set(
        static_cast<std::uint64_t>(row[0]),
        {.kind = TaskInfo::Kind::part, .type = row[1], .group = row[2], .plane = row[3], .peer = row[4]});
}

void DatabaseRows::take_ratio(Cells row) {
  const auto pipe = pipes_.find(row[1]);
  if (!is_id(row[0]) || row[2] < 0 || pipe == pipes_.end()) return;
  Ratios ratios = ratios_[static_cast<std::uint64_t>(row[0])];
  ratios[pipe->second] = 1 + (static_cast<float>(row[2]) / 1e6F);
  ratios_.set(static_cast<std::uint64_t>(row[0]), ratios);
}

void DatabaseRows::take_task(Cells row) {
  const auto [start, end] = std::pair(row[0], row[1]);
  if (!is_span(start, end)) return;
  const TaskInfo info = is_id(row[4]) ? tasks_[static_cast<std::uint64_t>(row[4])] : TaskInfo{};
  if (info.kind == TaskInfo::Kind::part) {
    add_part(info, row[2], start, end);
    return;
  }
  const ThreadKey stream{device_pid(row[2], false), std::max<std::int64_t>(row[3], 0)};
  const auto make_task = [&] { return RawKind{.thread = timeline_.thread_of(stream), .name = text(row[5])}; };
  const KindId kind = info.kind == TaskInfo::Kind::kernel
                          ? kernel_kind(info, stream, row[4], end - start)
                          : kind_of({stream.pid, stream.tid, Database::null, row[5]}, make_task).id;
  if (kind + 1 == timeline_.kinds.size())
    timeline_.thread_names[stream] = fmt::format("Stream {}", stream.tid);
  timeline_.add_span(start, end, kind);
  if (row[6] >= 0)
    timeline_.flow_ends.add({static_cast<std::uint64_t>(row[6]), start, timeline_.kinds[kind].thread});
}

KindId DatabaseRows::kernel_kind(const TaskInfo& info, ThreadKey stream, std::int64_t task, Nanos duration) {
  Ratios ratios = ratios_[static_cast<std::uint64_t>(task)];
  if (std::ranges::max(ratios) - 1 > highest_pipe_ratio) {
    problems_.add(impossible_counters, 0);
    ratios = {};
  }
  const auto* busiest = std::ranges::max_element(ratios);
  const std::int64_t pipe = details_ && *busiest > 1 ? busiest - ratios.begin() : -1;
  const KindId kind =
      kind_of(
          {stream.pid, stream.tid, info.name, info.type, info.op_type, info.shapes, info.data_types, pipe},
          [&] {
            std::string_view shapes = timeline_.texts[text(info.shapes)];
            if (shapes.size() > 1 && shapes.starts_with('"') && shapes.ends_with('"'))
              shapes = shapes.substr(1, shapes.size() - 2);
            const std::array arguments{
                Argument{data_types_argument, timeline_.texts[text(info.data_types)]},
                Argument{limiting_pipe_argument,
                         pipe < 0 ? std::string_view() : timeline_.pipes[static_cast<std::size_t>(pipe)]}};
            return RawKind{.thread = timeline_.thread_of(stream),
                           .name = text(info.name),
                           .task_type = text(info.type),
                           .arguments = timeline_.catalog.add_arguments(arguments),
                           .is_kernel = true,
                           .op_type = text(info.op_type),
                           .shapes = timeline_.texts.intern(shapes)};
          })
          .id;
  if (*busiest == 0) return kind;
  std::vector<PipeLoad>& loads = timeline_.pipe_totals[kind];
  loads.resize(timeline_.pipes.size());
  for (std::size_t i = 0; i < loads.size(); ++i) {
    if (ratios[i] == 0) continue;
    loads[i].busy += (ratios[i] - 1.0) * static_cast<double>(duration);
    loads[i].time += static_cast<double>(duration);
  }
  return kind;
}

void DatabaseRows::add_part(const TaskInfo& info, std::int64_t device, Nanos start, Nanos end) {
  ThreadKey plane = group_thread(device, info.group);
  plane.tid += 1 + std::clamp<std::int64_t>(info.plane, 0, threads_of_a_group - 2);
  const KindId kind = kind_of({plane.pid, plane.tid, info.type}, [&] {
                        timeline_.thread_names[plane] = fmt::format("Plane {}", info.plane);
                        return RawKind{.thread = timeline_.thread_of(plane), .name = text(info.type)};
                      }).id;
  timeline_.add_span(start, end, kind);
  const std::string_view name = timeline_.texts[timeline_.kinds[kind].name];
  if (moves_data(name) || waits_for_peer(name))
    timeline_.parts.add({start, end, timeline_.kinds[kind].thread, peer_rank(info.peer), moves_data(name)});
}

void DatabaseRows::take_collective(Cells row) {
  if (!is_span(row[0], row[1])) return;
  const ThreadKey thread = group_thread(row[2], row[4]);
  const KindId kind = kind_of({thread.pid, thread.tid, row[3], row[6], row[7]}, [&] {
                        return RawKind{.thread = timeline_.thread_of(thread),
                                       .name = text(row[3]),
                                       .bytes = payload_bytes(row[6], data_types_[row[7]])};
                      }).id;
  timeline_.add_span(row[0], row[1], kind);
  if (row[5] >= 0)
    timeline_.flow_ends.add({static_cast<std::uint64_t>(row[5]), row[0], timeline_.kinds[kind].thread});
}

void DatabaseRows::take_memory_record(Cells row) {
  memory_.add_record(timeline_.texts[text(row[0])], row[4], {row[1], row[2], row[3]});
}

void DatabaseRows::take_allocation(Cells row) {
  memory_.add_allocation(timeline_.texts[text(row[0])], row[4], row[1], row[2], row[3]);
}

}  // namespace ada::capture
