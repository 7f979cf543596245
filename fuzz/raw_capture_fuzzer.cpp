#include <array>
#include <filesystem>
#include <fstream>
#include <string>

#include "core/text/hash.hpp"
#include "fuzz/harness.hpp"

// An input is the files of a raw capture, each behind the bytes "@@" and a letter that says which it is.
namespace ada::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr auto raw_series = std::to_array<const char*>({
    "PROF_1/host/data/unaging.additional.hash_dic.slice_0",
    "PROF_1/host/data/unaging.additional.type_info_dic.slice_0",
    "PROF_1/host/data/unaging.compact.expand_stream_spec.slice_0",
    "PROF_1/host/data/aging.api_event.data.slice_0",
    "PROF_1/host/data/aging.api_event.data.slice_1",
    "PROF_1/host/data/aging.api_event.data.slice_3",
    "PROF_1/host/data/aging.compact.task_track.slice_0",
    "PROF_1/host/data/aging.compact.node_basic_info.slice_0",
    "PROF_1/host/data/aging.additional.tensor_info.slice_0",
    "PROF_1/host/data/unaging.additional.context_id_info.slice_0",
    "PROF_1/host/data/aging.compact.hccl_op_info.slice_0",
    "PROF_1/host/data/aging.additional.hccl_info.slice_0",
    "PROF_1/host/data/unaging.compact.capture_stream_info.slice_0",
    "PROF_1/host/data/unaging.additional.capture_op_info.slice_0",
    "PROF_1/host/data/unaging.variable.capture_op_info.slice_0",
    "PROF_1/host/data/unaging.additional.mc2_comm_info.slice_0",
    "PROF_1/host/data/aging.additional.msproftx.slice_0",
    "PROF_1/device_0/data/stars_soc.data.0.slice_0",
    "PROF_1/device_0/data/ffts_profile.data.0.slice_0",
    "PROF_1/device_0/data/ts_track.data.0.slice_0",
    "PROF_1/device_0/data/lpmInfoConv.data.0.slice_0",
    "PROF_1/device_0/data/aicpu.data.0.slice_0",
    "FRAMEWORK/torch.python_tracer_hash",
    "FRAMEWORK/torch.python_tracer_func",
    "FRAMEWORK/torch.op_range",
    "FRAMEWORK/torch.op_mark",
    "FRAMEWORK/torch.memory_usage",
    "FRAMEWORK/torch.gc_record",
    "PROF_1/host/info.json",
    "PROF_1/host/sample.json",
    "PROF_1/host/start_info",
    "PROF_1/host/host_start.log",
    "PROF_1/device_0/dev_start.log.0",
});

void write_settings(const fs::path& folder, const std::string& suffix) {
  const auto write = [&](const std::string& name, const char* text) {
    fs::remove(folder / name);
    std::ofstream(folder / name) << text;
  };
  write("info.json" + suffix, R"({"platform_version": "5", "CPU": [{"Frequency": "100"}],
    "DeviceInfo": [{"hwts_frequency": "50", "aic_frequency": "1800", "ai_core_num": 20}]})");
  write("sample.json", R"({"ai_core_profiling_mode": "task-based", "ai_core_metrics": "PipeUtilization",
    "ai_core_profiling_events": "0x416,0x417,0x9", "aiv_profiling_events": "0x8,0xa,0x9"})");
  write("start_info" + suffix,
        R"({"clockMonotonicRaw": "5000000000000", "collectionTimeBegin": "1767225600000000"})");
  write("host_start.log" + suffix, "[Host]\nclock_monotonic_raw: 5000000000000\ncntvct: 700000000000\n");
  write("dev_start.log" + suffix, "cntvct: 90000000000\n");
}

}  // namespace

void try_bytes(std::string_view bytes) {
  const fs::path top = scratch_folder() / "made_ascend_pt";
  for (const char* folder : {"PROF_1/host/data", "PROF_1/device_0/data", "FRAMEWORK"})
    fs::create_directories(top / folder);
  for (const char* name : raw_series) fs::remove(top / name);
  write_settings(top / "PROF_1/host", "");
  write_settings(top / "PROF_1/device_0", ".0");
  for (std::string_view rest = bytes; rest.size() > 2;) {
    const char* name = raw_series[static_cast<unsigned char>(rest[2] - 'A') % raw_series.size()];
    const std::string_view content = rest.substr(3, rest.find("@@", 3) - 3);
    std::ofstream(top / name, std::ios::binary) << content;
    rest.remove_prefix(3 + content.size());
  }
  read_path(capture::format(), top, hash_of(bytes));
}

}  // namespace ada::fuzz
