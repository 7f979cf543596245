#include "pipeline/formats/capture/info_files.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "core/io/file.hpp"
#include "core/model/error.hpp"
#include "grammars/capture/gc_record.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/common/csv.hpp"
#include "grammars/common/json_document.hpp"
#include "pipeline/discovery/paths.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using Number = std::optional<std::int64_t>;

bool is_file(const fs::path& path) {
  std::error_code means_no;
  return fs::is_regular_file(path, means_no);
}

fs::path full_path(const fs::path& folder) {
  std::error_code gives_empty;
  return fs::canonical(folder.empty() ? "." : folder, gives_empty);
}

// A file that is missing or broken only takes away what it would have told.
template <class Parse>
auto read_optional(const fs::path& path, Parse parse, CaptureInfo& capture) -> decltype(parse("")) {
  try {
    if (!is_file(path)) return {};
    capture.files.push_back(path);
    return parse(read_whole_file(path, largest_json));
  } catch (const Error& error) {
    capture.warnings.push_back(fmt::format("{} is ignored: {}", path.string(), error.what()));
  }
  return {};
}

// Exporters write numbers with or without quotes. Empty if there is no such value.
std::string text_at(const Json& document, const char* pointer) {
  const Json::json_pointer place(pointer);
  if (!document.contains(place) || document[place].is_structured() || document[place].is_null()) return {};
  return document[place].is_string() ? document[place].get<std::string>() : document[place].dump();
}

Number number_at(const Json& document, const char* pointer) {
  const Number number = csv::parse_integer(text_at(document, pointer));
  return number >= 0 ? number : std::nullopt;
}

struct HostFiles {
  Json info;
  Json start;
  std::string log;
};

bool set_ticks(GcClock& clock, const Json& info, const HostFiles& host) {
  for (const std::string& text :
       {text_at(info, "/start_info/freq"), text_at(host.info, "/CPU/0/Frequency")}) {
    if (const double megahertz = csv::parse_real(text).value_or(0); megahertz > 0)
      clock.megahertz = megahertz;
  }
  const auto set = [&](Number tick, Number time) {
    if (tick && time) std::tie(clock.first_tick, clock.first_tick_time) = std::pair(*tick, *time);
    return tick && time;
  };
  return set(gc::host_value(host.log, "cntvct"), gc::host_value(host.log, "clock_monotonic_raw")) ||
         set(number_at(info, "/start_info/start_cnt"), number_at(info, "/start_info/start_monotonic"));
}

GcClock clock_of(const Json& info, const HostFiles& host) {
  GcClock clock{.counts_ticks = text_at(info, "/start_info/syscnt_enable") == "true"};
  if (info.is_null() || (clock.counts_ticks && !set_ticks(clock, info, host))) return clock;
  const auto align = [&](GcClock::Alignment alignment, Number epoch, Number monotonic) {
    if (epoch && monotonic)
      std::tie(clock.alignment, clock.offset) = std::pair(alignment, *epoch - *monotonic);
  };
  align(GcClock::Alignment::rough, number_at(info, "/end_info/collectionTimeEnd"),
        number_at(info, "/end_info/MonotonicTimeEnd"));
  const Number begin = csv::parse_micros(text_at(host.start, "/collectionTimeBegin"));
  if (begin > 0) align(GcClock::Alignment::exact, begin, number_at(host.start, "/clockMonotonicRaw"));
  return clock;
}

// The folder with profiler_info*.json, or else that of msprof's export. `device` is that in a folder's name
// on the way.
fs::path top_of(const fs::path& file, std::optional<int>& device) {
  std::error_code means_no;
  fs::path folder = full_path(fs::is_directory(file, means_no) ? file : file.parent_path());
  const auto has_name = [&](std::string_view name) { return folder.filename() == name; };
  if (has_name("summary") || has_name("timeline"))
    device = number_between("device_", folder.parent_path().filename().native());
  if (device) folder = folder.parent_path().parent_path();
  if (std::ranges::any_of(export_folders, has_name)) folder = folder.parent_path();
  const auto is_info = [](const fs::path& path) {
    return path.filename().native().starts_with("profiler_info");
  };
  if (!folder.filename().native().starts_with("PROF_") ||
      std::ranges::none_of(entries_of(folder.parent_path(), means_no), is_info))
    return folder;
  for (const fs::path& path : entries_of(folder, means_no)) {
    if (!device) device = number_between("device_", path.filename().native());
  }
  return folder.parent_path();
}

std::vector<fs::path> job_files_in(const fs::path& top) {
  std::vector<fs::path> files;
  for (const fs::path& folder : {top, top / export_folders[0]}) {
    for (const char* name :
         {"communication.json", "communication_matrix.json", "analysis.db", "profiler_metadata.json"}) {
      for (const std::string ending : readable_endings) {
        if (const fs::path file = folder / (name + ending); is_file(file)) files.push_back(file);
      }
    }
  }
  if (const fs::path steps = top / export_folders[0] / "step_trace_time.csv"; is_file(steps))
    files.push_back(steps);
  return files;
}

void set_clock(CaptureInfo& capture, const Json& info, const fs::path& host_folder) {
  HostFiles host;
  if (!host_folder.empty()) {
    host.info = read_optional(host_folder / "info.json", parse_json, capture);
    host.start = read_optional(host_folder / "start_info", parse_json, capture);
    host.log = read_optional(host_folder / "host_start.log", [](std::string text) { return text; }, capture);
  }
  capture.clock = clock_of(info, host);
  if (info.is_null()) {
    capture.warnings.emplace_back(
        "no profiler_info file says which clock timed the GC pauses. Their times are read as nanoseconds. "
        "They are left off the timeline.");
  } else if (capture.clock.alignment == GcClock::Alignment::none) {
    capture.warnings.emplace_back(
        "GC pauses are left off the timeline. Neither PROF_*/host nor profiler_info aligns their clock with "
        "the kernels. Their durations are right.");
  } else if (capture.clock.alignment == GcClock::Alignment::rough) {
    capture.warnings.emplace_back(
        "GC pauses have only a rough clock alignment, because PROF_*/host/start_info is missing or "
        "incomplete. Their durations are right. Their start times may be wrong by seconds, so they are not "
        "compared with the kernels.");
  }
}

// What a profiler wrote counts before the names of folders, which people change.
std::string_view profiler_of(const fs::path& file, const fs::path& top, const Json& info) {
  if (info.contains("ms_version") || info.contains("ms_profiler_info")) return profilers::mindspore;
  if (info.contains(Json::json_pointer("/config/common_config"))) return profilers::torch_npu;
  std::error_code nothing_to_learn;
  std::vector<fs::path> exported{file};
  std::ranges::copy(entries_of(top / export_folders[0], nothing_to_learn), std::back_inserter(exported));
  for (const fs::path& path : exported) {
    if (path.filename().native().starts_with("ascend_mindspore_profiler")) return profilers::mindspore;
  }
  const bool is_prof = top.filename().native().starts_with("PROF_");
  const std::string name = is_prof ? top.parent_path().filename() : top.filename();
  if (name.ends_with("_ascend_ms")) return profilers::mindspore;
  if (name.ends_with("_ascend_pt")) return profilers::torch_npu;
  return is_prof ? profilers::msprof : std::string_view();
}

// info.json.<n> in a device_<n> of this folder, or of a PROF_* in it. A host's cards are all alike.
fs::path card_file_in(const fs::path& top) {
  std::error_code nothing_to_learn;
  std::vector<fs::path> folders;
  for (const fs::path& path : entries_of(top, nothing_to_learn)) {
    folders.push_back(path);
    if (path.filename().native().starts_with("PROF_"))
      std::ranges::copy(entries_of(path, nothing_to_learn), std::back_inserter(folders));
  }
  for (const fs::path& folder : folders) {
    if (!number_between("device_", folder.filename().native())) continue;
    for (const fs::path& file : entries_of(folder, nothing_to_learn)) {
      if (number_between("info.json.", file.filename().native())) return file;
    }
  }
  return {};
}

void set_card(CaptureInfo& capture) {
  constexpr std::int64_t most_cores = 1 << 16;
  const Json info = read_optional(card_file_in(capture.folder), parse_json, capture);
  if (const Number cores = number_at(info, "/DeviceInfo/0/ai_core_num"); cores && *cores <= most_cores)
    capture.cores.count = static_cast<int>(*cores);
  capture.cores.megahertz =
      std::max(0.0, csv::parse_real(text_at(info, "/DeviceInfo/0/aic_frequency")).value_or(0));
  if (capture.cores.count > 0 && capture.cores.megahertz > 0)
    capture.setup["card"] =
        fmt::format("{} AI cores at {:g} MHz", capture.cores.count, capture.cores.megahertz);
}

}  // namespace

CaptureInfo read_capture_info(const fs::path& file, std::optional<int> rank) {
  std::optional<int> device;
  const fs::path folder = top_of(file, device);
  CaptureInfo capture;
  capture.folder = folder;
  capture.files = job_files_in(folder);
  Json info;
  fs::path host_folder;
  std::error_code nothing_to_learn;
  for (const fs::path& path : entries_of(folder, nothing_to_learn)) {
    const std::string name = path.filename();
    const std::optional<int> named = number_between("profiler_info_", name, ".json");
    if (info.is_null() && (named || name == "profiler_info.json")) {
      info = read_optional(path, parse_json, capture);
      capture.rank = named;
    }
    if (!device) device = number_between("device_", name);
    if (name.starts_with("PROF_") && is_file(path / "host/start_info")) host_folder = path / "host";
  }
  if (const std::optional<int> written = number_between("", text_at(info, "/rank_id")))
    capture.rank = written;
  if (!capture.rank) capture.rank = rank;
  capture.profiler = profiler_of(file, folder, info);
  set_card(capture);
  capture.device = device.value_or(capture.rank.value_or(0));
  for (const char* key : {"wait", "warmup", "skip_first"})
    capture.ran_before |= number_at(info, fmt::format("/config/common_config/schedule/{}", key).c_str()) > 0;
  capture.level = text_at(info, "/config/experimental_config/_profiler_level");
  for (const auto& [name, key] : {std::pair("CANN", "/cann_version"), {"torch_npu", "/torch_npu_version"}}) {
    if (std::string version = text_at(info, key); !version.empty()) capture.setup[name] = std::move(version);
  }
  if (const fs::path record = folder / "FRAMEWORK/torch.gc_record"; is_file(record)) {
    capture.gc_record = record;
    capture.files.push_back(record);
    set_clock(capture, info, host_folder);
    capture.pause_clock = capture.clock.alignment == GcClock::Alignment::exact
                              ? ProfileFacts::PauseClock::exact
                              : ProfileFacts::PauseClock::unaligned;
  }
  return capture;
}

}  // namespace ada::capture
