#include "tests/e2e/capture/raw/made_raw.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace ada::test::raw {
namespace {

constexpr std::uint16_t made_host_magic = 0x5A5A;
constexpr std::uint16_t made_device_magic = 0x6BD3;
constexpr std::uint64_t made_cycles = 1'000'000;

std::uint64_t device_ticks(Micros time) { return static_cast<std::uint64_t>(90'000'000'000 + (50 * time)); }

void set_tensors(Record& record, std::size_t at, std::span<const Tensor> tensors) {
  for (const Tensor& tensor : tensors) {
    record.set(at, 4, tensor.is_output ? 1 : 0).set(at + 4, 4, 2).set(at + 8, 4, 27);
    for (std::size_t i = 0; i < tensor.shape.size(); ++i) record.set(at + 12 + (4 * i), 4, tensor.shape[i]);
    at += 44;
  }
}

bool is_payload(const Part& part) { return part.name == "RDMASend" && part.bytes > 4; }

std::uint64_t transport_of(const Part& part) {
  if (part.name == "RDMASend") return 1;
  return part.bytes > 0 ? 0 : 2;
}

// The vendor's exporter reads only the first line of a JSON file.
void write_line(const Path& path, std::string json) {
  std::erase(json, '\n');
  write_file(path, json);
}

}  // namespace

Record& Record::set(std::size_t offset, std::size_t size, std::uint64_t value) {
  for (std::size_t i = 0; i < size; ++i) bytes.at(offset + i) = static_cast<char>(value >> (8 * i));
  return *this;
}

Record& Record::add(std::uint16_t tag, std::string_view text) {
  bytes.append(Record(6).set(0, 2, tag).set(2, 4, text.size()).bytes).append(text);
  return *this;
}

// As CANN hashes, so that a group has the id that its name gives.
std::uint64_t MadeRaw::hash(std::string_view name) {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  for (const char letter : name) {
    high = (high * 29) + static_cast<unsigned char>(letter);
    low = (low * 131) + static_cast<unsigned char>(letter);
  }
  return name.empty() ? 0 : hashes_[std::string(name)] = (std::uint64_t{high} << 32U) | low;
}

std::uint32_t MadeRaw::type_id(std::uint16_t of_level, std::string_view name) {
  static const std::map<std::string_view, std::uint32_t> fixed{
      {"launch", 5},        {"master", 0x1'0001},  {"slave", 0x1'0002},    {"node_basic_info", 0},
      {"tensor_info", 1},   {"hccl_info", 0},      {"context_id_info", 4}, {"task_track", 802},
      {"hccl_op_info", 10}, {"mc2_comm_info", 12}, {"FLIP_TASK", 98}};
  const auto known = fixed.find(name);
  const auto next = static_cast<std::uint32_t>((of_level == acl ? 0x3'0000 : 100) + types_.size());
  return types_.try_emplace({of_level, std::string(name)}, known == fixed.end() ? next : known->second)
      .first->second;
}

Record MadeRaw::host_record(std::size_t size, std::uint16_t of_level, std::uint32_t type, Micros time) const {
  return Record(size)
      .set(0, 2, made_host_magic)
      .set(2, 2, of_level)
      .set(4, 4, type)
      .set(8, 4, thread)
      .set(16, 8, host_ticks(time));
}

void MadeRaw::add_device(const std::string& name, std::uint16_t device, const Record& record) {
  series[fmt::format("device_{0}/data/{1}.{0}", device, name)] += record.bytes;
}

void MadeRaw::call(std::uint16_t of_level, std::string_view name, Period period, std::string_view item) {
  add_host("aging.api_event.data", host_record(40, of_level, type_id(of_level, name), period.start)
                                       .set(24, 8, host_ticks(period.end))
                                       .set(32, 8, hash(item)));
}

void MadeRaw::track(Micros time, Task task, std::string_view type, std::string_view kernel,
                    std::uint16_t flip) {
  Record record = host_record(64, runtime, type_id(runtime, "task_track"), time).set(12, 4, 24);
  record.set(24, 2, task.device).set(26, 2, task.stream).set(28, 2, task.id).set(30, 2, flip);
  add_host("aging.compact.task_track", record.set(32, 8, type_id(runtime, type)).set(40, 8, hash(kernel)));
}

void MadeRaw::describe(Micros time, const Op& op) {
  if (level == 0 && !records_shapes) return;
  Record info = host_record(64, node, type_id(node, "node_basic_info"), time).set(24, 8, hash(op.name));
  info.set(32, 4, op.core).set(36, 8, hash(op.type)).set(44, 2, 20).set(46, 2, op.core == 4 ? 2 : 0);
  add_host("aging.compact.node_basic_info", info);
  for (std::span<const Tensor> rest = op.tensors; !rest.empty();) {
    const std::size_t count = std::min<std::size_t>(rest.size(), 5);
    Record tensors = host_record(256, node, type_id(node, "tensor_info"), time)
                         .set(24, 8, hash(op.name))
                         .set(32, 4, count);
    set_tensors(tensors, 36, rest.first(count));
    add_host("aging.additional.tensor_info", tensors);
    rest = rest.subspan(count);
  }
}

void MadeRaw::contexts(Micros time, std::uint16_t of_level, std::string_view op,
                       const std::vector<std::uint32_t>& ids) {
  Record record = host_record(256, of_level, type_id(of_level, "context_id_info"), time)
                      .set(24, 8, hash(op))
                      .set(32, 4, ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) record.set(36 + (4 * i), 4, ids[i]);
  add_host("unaging.additional.context_id_info", record);
}

void MadeRaw::describe_collective(Micros time, std::string_view group, std::uint64_t count) {
  Record record = host_record(64, node, type_id(node, "hccl_op_info"), time).set(12, 4, 26).set(25, 1, 4);
  add_host("aging.compact.hccl_op_info",
           record.set(26, 8, hash("MESH")).set(34, 8, count).set(42, 8, hash(group)));
}

void MadeRaw::describe_part(Micros time, std::string_view group, const Part& part, std::uint32_t context) {
  if (level == 0) return;
  Record record = host_record(256, hccl, type_id(hccl, "hccl_info"), time)
                      .set(24, 8, hash(part.name))
                      .set(40, 8, hash(group));
  record.set(52, 4, part.peer)
      .set(56, 4, 2)
      .set(64, 4, part.plane)
      .set(68, 4, context)
      .set(112, 8, part.bytes);
  record.set(128, 4, part.name == "RDMASend" ? 3 : 1)
      .set(132, 4, transport_of(part))
      .set(136, 4, is_payload(part) ? 1 : no_context);
  add_host("aging.additional.hccl_info", record);
}

void MadeRaw::graph_stream(Micros time, std::uint16_t stream, std::uint16_t graph) {
  add_host("unaging.compact.capture_stream_info",
           host_record(64, runtime, type_id(runtime, "capture_stream_info"), time)
               .set(26, 2, stream)
               .set(28, 2, 2)
               .set(30, 2, graph));
}

void MadeRaw::graph_kernel(Micros time, Task task, std::uint16_t graph, const Op& op) {
  const std::size_t tensors_at = is_cann_8_5 ? 72 : 88;
  Record record =
      host_record(tensors_at + (44 * op.tensors.size()), runtime, type_id(runtime, "capture_op_info"), time);
  record.set(12, 4, record.bytes.size() - 24)
      .set(24, 4, graph)
      .set(28, 4, task.device)
      .set(32, 4, task.stream)
      .set(36, 4, task.id);
  record.set(40, 4, op.core)
      .set(44, 4, 20)
      .set(48, 8, hash(op.name))
      .set(56, 8, hash(op.type))
      .set(tensors_at - 4, 4, op.tensors.size());
  set_tensors(record, tensors_at, op.tensors);
  add_host("unaging.variable.capture_op_info", record);
}

void MadeRaw::aicpu_group(std::string_view group, std::uint32_t kernel_stream, std::uint32_t part_stream) {
  Record record =
      host_record(256, node, type_id(node, "mc2_comm_info"), 1).set(24, 8, hash(group)).set(32, 4, 2);
  add_host("unaging.additional.mc2_comm_info",
           record.set(44, 4, kernel_stream).set(48, 4, 1).set(52, 4, part_stream));
}

void MadeRaw::marker(Period period, std::string_view text) {
  Record record =
      host_record(256, 20'500, 0, period.end).set(24, 2, 1).set(36, 4, 41).set(40, 4, thread).set(48, 4, 2);
  record.set(64, 8, host_ticks(period.start))
      .set(72, 8, host_ticks(period.end))
      .set(80, 8, host_ticks(period.start));
  record.bytes.replace(100, text.size(), text);
  add_host("aging.additional.msproftx", record);
}

void MadeRaw::launch(Micros time, Task task, const Op& op, std::string_view type) {
  call(node, "launch", {time, time + 4}, op.name);
  track(time + 2, task, type, op.name + "_binary");
  describe(time + 4, op);
}

void MadeRaw::add_logs(Task task, Period period, unsigned kind, unsigned queue_type, Record record) {
  record.set(2, 2, made_device_magic).set(4, 2, task.stream).set(6, 2, task.id);
  for (const Micros time : {period.start, period.end})
    logs_[task.device].emplace(time,
                               record.set(0, 2, kind++ | (queue_type << 10U)).set(8, 8, device_ticks(time)));
}

void MadeRaw::drop_log(Micros time) { logs_[0].erase(time); }

void MadeRaw::run(Task task, Period period, unsigned queue_type) {
  add_logs(task, period, 0, queue_type, Record(64));
}

void MadeRaw::run_sub_task(Task task, std::uint16_t context, Period period, unsigned type) {
  add_logs(task, period, 34, 0, Record(64).set(16, 1, type).set(18, 2, context).set(20, 2, 4U << 13U));
}

void MadeRaw::counters(Task task, Micros end, unsigned mode, double share, bool is_of_vector_block) {
  Record record = Record(128)
                      .set(0, 2, is_of_vector_block ? 41 : 40)
                      .set(2, 2, made_device_magic)
                      .set(4, 2, task.stream)
                      .set(6, 2, task.id);
  record.set(16, 2, mode == 4 ? 6 : 0)
      .set(20, 2, (mode << 13U) | (is_of_vector_block ? 1U : 0U))
      .set(32, 8, made_cycles / 100);
  record.set(48, 8, static_cast<std::uint64_t>(share * made_cycles) / 100).set(64, 8, made_cycles / 1000);
  add_device("ffts_profile.data", task.device,
             record.set(112, 8, device_ticks(end - 1)).set(120, 8, device_ticks(end)));
}

void MadeRaw::flip(Micros time, Task task, std::uint16_t number) {
  Record record = Record(40).set(0, 1, 1).set(1, 1, 14).set(2, 2, 40).set(8, 8, device_ticks(time));
  add_device("ts_track.data", task.device,
             record.set(16, 2, task.stream).set(18, 2, number).set(22, 2, task.id));
}

void MadeRaw::aicpu_part(Micros time, Task task, std::string_view group, const Part& part) {
  Record record = host_record(256, 6000, 13, 0)
                      .set(16, 8, 0)  // HCCL leaves it out
                      .set(24, 8, hash(part.name))
                      .set(40, 8, hash(group));
  record.set(52, 4, part.peer)
      .set(56, 4, 2)
      .set(72, 8, device_ticks(time))
      .set(104, 8, part.bytes)
      .set(112, 4, task.id)
      .set(120, 2, task.stream);
  add_device("aicpu.data", task.device,
             record.set(126, 1, 1).set(127, 1, transport_of(part)).set(128, 1, is_payload(part) ? 1 : 255));
}

void MadeRaw::aicpu_bound(Micros time, Task kernel, Task part, bool is_last) {
  Record record = host_record(256, 6000, 12, 0)
                      .set(16, 8, device_ticks(time))
                      .set(24, 2, kernel.stream)
                      .set(26, 2, kernel.id);
  add_device("aicpu.data", kernel.device,
             record.set(28, 2, part.stream).set(30, 2, part.id).set(32, 2, is_last ? 1 : 0));
}

void MadeRaw::aicpu_collective(Micros time, Task kernel, std::string_view group) {
  Record record = host_record(256, 6000, 10, 0)
                      .set(16, 8, device_ticks(time))
                      .set(25, 1, 4)
                      .set(26, 8, hash("MESH"))
                      .set(34, 8, 1024);
  add_device("aicpu.data", kernel.device,
             record.set(42, 8, hash(group)).set(50, 4, 2).set(54, 2, kernel.stream).set(56, 4, kernel.id));
}

// The device -1 is the host.
void MadeRaw::write_settings(const Path& folder, int device) const {
  const std::string suffix = device < 0 ? "" : fmt::format(".{}", device);
  const std::string card =
      fmt::format(R"({{"id": {}, "hwts_frequency": "50", "aic_frequency": "1800", "aiv_frequency": "1800",
    "ai_core_num": 20, "aiv_num": 40, "ai_cpu_core_num": 6}})",
                  device);
  write_line(folder / ("info.json" + suffix),
             fmt::format(R"({{"version": "1.0", "pid": "41", "pid_name": "made", "platform_version": "{}",
    "drvVersion": 467992, "devices": "{}", "jobInfo": "NA", "rank_id": -1, "hostname": "made", "memoryTotal": 1, "netCard": [],
    "CPU": [{{"Id": 0, "Frequency": "100.000000"}}], "DeviceInfo": [{}]}})",
                         platform, device < 0 ? "" : std::to_string(device), device < 0 ? "" : card));
  write_line(folder / "sample.json",
             fmt::format(R"({{"devices": "{}", "prof_level": "level{}", "llc_profiling": "", "qosEvents": "",
    "ai_core_profiling": "on", "ai_core_profiling_mode": "task-based", "ai_core_metrics": "PipeUtilizationExct", "aicore_sampling_interval": 10,
    "ai_core_profiling_events": "0x416,0x417,0x9,0x302,0xc,0x303,0x54,0x55", "aiv_profiling": "on", "aiv_profiling_mode": "task-based",
    "aiv_metrics": "PipeUtilization", "aiv_profiling_events": "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55", "aiv_sampling_interval": 10}})",
                         device < 0 ? 64 : device, level));
  write_file(
      folder / ("start_info" + suffix),
      R"({"clockMonotonicRaw": "5000000000000", "collectionTimeBegin": "1767225600000000", "collectionTimeEnd": ""})");
  write_file(
      folder / ("end_info" + suffix),
      R"({"clockMonotonicRaw": "5009000000000", "collectionTimeBegin": "", "collectionTimeEnd": "1767225609000000"})");
  write_file(folder / ("host_start.log" + suffix),
             fmt::format("[{}]\nclock_monotonic_raw: 5000000000000\ncntvct: {}\ncntvct_diff: 0\n",
                         device < 0 ? "Host" : fmt::format("Device{}", device), host_ticks(0)));
  if (device >= 0)
    write_file(folder / ("dev_start.log" + suffix),
               fmt::format("clock_monotonic_raw: 1800000000000\ncntvct: {}\n", device_ticks(0)));
}

Path MadeRaw::write(const Path& folder, std::size_t slice_size) const {
  Path top = folder / "PROF_000001_20260101000000000_MADE";
  std::map<std::string, std::string> all = series;
  for (const auto& [name, key] : hashes_)
    all["host/data/unaging.additional.hash_dic"] += fmt::format("{}:{}\n", key, name);
  for (const auto& [type, id] : types_)
    all["host/data/unaging.additional.type_info_dic"] +=
        fmt::format("{}_{}:{}\n", type.first, id, type.second);
  write_settings(top / "host", -1);
  for (const auto& [device, logs] : logs_) {
    write_settings(top / fmt::format("device_{}", device), device);
    std::string& bytes = all[fmt::format("device_{0}/data/stars_soc.data.{0}", device)];
    for (unsigned number = 0; auto [time, log] : logs) {
      const unsigned head = static_cast<unsigned char>(log.bytes[0]) |
                            (unsigned{static_cast<unsigned char>(log.bytes[1])} << 8U);
      bytes += log.set(0, 2, head | ((number++ & 15U) << 6U)).bytes;
    }
  }
  for (const auto& [name, bytes] : all) {
    for (std::size_t at = 0; at < bytes.size(); at += slice_size)
      write_file(top / fmt::format("{}.slice_{}", name, at / slice_size),
                 std::string_view(bytes).substr(at, slice_size));
  }
  return top;
}

}  // namespace ada::test::raw
