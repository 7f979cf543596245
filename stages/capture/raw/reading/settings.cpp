#include "stages/capture/raw/reading/settings.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

#include "core/io/file.hpp"
#include "grammars/capture/raw/codes.hpp"
#include "grammars/common/csv.hpp"
#include "grammars/common/json_document.hpp"
#include "stages/capture/raw/reading/problems.hpp"

namespace ada::capture::raw {
namespace {

namespace fs = std::filesystem;

// A JSON document, or a log of "key: value" lines. Numbers come with or without quotes.
class SettingsFile {
 public:
  SettingsFile(fs::path path, Problems& problems) : path_(std::move(path)) {
    if (std::error_code means_no; !fs::is_regular_file(path_, means_no)) refuse("is missing");
    const std::string text = read_whole_file(path_, largest_json);
    if (path_.filename().native().find(".log") != std::string::npos) {
      read_lines(text);
      if (!text.ends_with('\n'))
        problems.add(
            {&cut_records, 1, 0, Loss::both, {path_.filename().string() + " is cut, so its clock is wrong"}});
      return;
    }
    try {
      values_ = parse_json(text);
    } catch (const ContentError& error) {
      refuse(fmt::format("is damaged ({})", error.what()));
    }
  }

  // Empty if there is no such value.
  [[nodiscard]] std::string text(const char* pointer) const {
    const nlohmann::ordered_json::json_pointer place(pointer);
    if (!values_.contains(place) || values_[place].is_structured()) return {};
    return values_[place].is_string() ? values_[place].get<std::string>() : values_[place].dump();
  }

  [[nodiscard]] std::int64_t number(const char* pointer, std::int64_t most = forever / 3) const {
    const std::optional<std::int64_t> value = csv::parse_integer(text(pointer));
    if (!value || *value < 0 || *value > most) refuse(fmt::format("has no usable {}", pointer + 1));
    return *value;
  }

  // 0 if it is not given.
  [[nodiscard]] double megahertz(const char* pointer) const {
    const double value = csv::parse_real(text(pointer)).value_or(0);
    return value >= 1 && value <= 1e6 ? value : 0;
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw ContentError(
        fmt::format("{} {}, and the raw data cannot be read without it", path_.string(), fault),
        "Copy the capture's whole folder, as the profiler wrote it.");
  }

 private:
  void read_lines(std::string_view text) {
    for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end, text.size() - 1) + 1)) {
      const std::string_view line = text.substr(0, end = text.find('\n'));
      if (const std::size_t colon = line.find(':'); colon != std::string_view::npos)
        values_[std::string(line.substr(0, colon))] = csv::trimmed(line.substr(colon + 1));
    }
  }

  fs::path path_;
  nlohmann::ordered_json values_;
};

constexpr std::int64_t platform_of_a2 = 5;
constexpr std::int64_t platform_of_310b = 7;

// The files that tie the clocks of a host's or a device's folder to the time of day.
struct FolderFiles {
  FolderFiles(const fs::path& folder, const std::string& suffix, Problems& problems)
      : info(known_chip(SettingsFile(folder / ("info.json" + suffix), problems))),
        start(folder / ("start_info" + suffix), problems),
        host_start(folder / ("host_start.log" + suffix), problems) {}

  static SettingsFile known_chip(SettingsFile info) {
    const std::int64_t platform = info.number("/platform_version");
    if (platform == platform_of_a2 || platform == platform_of_310b) return info;
    const std::string_view chip = chip_name(platform);
    throw needs_export(
        fmt::format("this raw data is from an {} (platform_version {}), and ada-pa reads only that of the "
                    "A2, A3 and 310B",
                    chip.empty() ? "unknown chip" : chip, platform));
  }

  [[nodiscard]] Nanos begin() const {
    return start.number("/collectionTimeBegin", forever / 3 / microsecond) * microsecond;
  }

  [[nodiscard]] TickClock monotonic_clock() const {
    return {static_cast<std::uint64_t>(start.number("/clockMonotonicRaw")), begin()};
  }

  // Of a counter that stood at `first_tick` when the host's log was written.
  [[nodiscard]] TickClock counter_clock(std::int64_t first_tick, double megahertz) const {
    const double host_megahertz = info.megahertz("/CPU/0/Frequency");
    const auto delay = static_cast<double>(
        host_start.text("/cntvct_diff").empty() ? 0 : host_start.number("/cntvct_diff", day));
    const Nanos logged =
        begin() - start.number("/clockMonotonicRaw") + host_start.number("/clock_monotonic_raw");
    return {static_cast<std::uint64_t>(first_tick),
            logged + static_cast<Nanos>(host_megahertz > 0 ? delay * 1000 / host_megahertz : 0),
            1000 / megahertz};
  }

  [[nodiscard]] TickClock host_clock(double megahertz) const {
    return megahertz > 0 ? counter_clock(host_start.number("/cntvct"), megahertz) : monotonic_clock();
  }

  SettingsFile info;
  SettingsFile start;
  SettingsFile host_start;
};

DeviceSettings device_settings(const fs::path& folder, const std::string& suffix, Problems& problems) {
  const FolderFiles files(folder, suffix, problems);
  const double megahertz = files.info.megahertz("/DeviceInfo/0/hwts_frequency");
  if (megahertz == 0) files.info.refuse("has no usable hwts_frequency");
  const auto cores = [&](const char* pointer) {
    return std::clamp<std::int64_t>(csv::parse_integer(files.info.text(pointer)).value_or(0), 0, 1024);
  };
  return {files.counter_clock(SettingsFile(folder / ("dev_start.log" + suffix), problems).number("/cntvct"),
                              megahertz),
          files.info.megahertz("/DeviceInfo/0/aic_frequency"), cores("/DeviceInfo/0/ai_core_num"),
          cores("/DeviceInfo/0/aiv_num"), files.begin()};
}

// `list` is such as "0x8,0xa".
std::vector<std::uint32_t> events_in(std::string_view list) {
  std::vector<std::uint32_t> events;
  for (std::size_t digits = 0;
       events.size() < counted_events && (digits = list.find_first_of("xX")) != std::string_view::npos;) {
    list.remove_prefix(digits + 1);
    std::from_chars(list.data(), list.data() + list.size(), events.emplace_back(), 16);
  }
  return events;
}

// A core counts some events of pipes that it does not have.
CoreSettings core_settings(const std::vector<std::uint32_t>& events, std::string_view prefix,
                           std::vector<std::string>& columns) {
  CoreSettings core{};
  core.pipes.fill(CoreSettings::absent);
  core.columns.fill(CoreSettings::absent);
  for (std::size_t i = 0; i < events.size(); ++i) {
    const std::string_view name = pipe_of_event(events[i]);
    const bool is_foreign = prefix == "aiv_" ? name == "mac" || name == "mte1" || name == "fixpipe"
                                             : prefix == "aic_" && name == "vec";
    if (!name.empty() && !is_foreign)
      core.pipes[i] = static_cast<std::size_t>(std::ranges::find(pipe_names, name) - pipe_names.begin());
  }
  for (std::size_t pipe = 0; pipe < pipe_names.size(); ++pipe) {
    if (std::ranges::count(core.pipes, pipe) == 0) continue;
    core.columns[pipe] = columns.size();
    columns.push_back(fmt::format("{}{}", prefix, pipe_names[pipe]));
  }
  return core;
}

void read_sample(const SettingsFile& sample, Settings& settings) {
  const std::string level = sample.text("/prof_level") + sample.text("/profLevel");
  // Such as "level1" or "l1".
  if (level.starts_with('l') && level.back() >= '0' && level.back() <= '9')
    settings.level = level.back() - '0';
  settings.has_metrics = sample.text("/ai_core_profiling") == "on";
  if (sample.text("/ai_core_profiling_mode") != "task-based") return;
  settings.cube_events = {sample.text("/ai_core_metrics"),
                          events_in(sample.text("/ai_core_profiling_events"))};
  settings.vector_events = {sample.text("/aiv_metrics"), events_in(sample.text("/aiv_profiling_events"))};
  if (!settings.cube_events.set.starts_with("Pipe")) return;
  settings.cube =
      core_settings(settings.cube_events.events, settings.has_one_core ? "" : "aic_", settings.pipes);
  settings.vector = settings.has_one_core
                        ? settings.cube
                        : core_settings(settings.vector_events.events, "aiv_", settings.pipes);
}

// torch_npu writes it only when profiling stops.
std::optional<SettingsFile> profiler_info_in(const fs::path& top, Problems& problems) {
  std::vector<fs::path> found;
  std::error_code means_none;
  for (const fs::path& path : fs::directory_iterator(top, means_none)) {
    if (path.filename().native().starts_with("profiler_info") && path.extension() == ".json")
      found.push_back(path);
  }
  return found.empty() ? std::nullopt : std::optional(SettingsFile(std::ranges::min(found), problems));
}

TorchSettings torch_settings(const SettingsFile& info) {
  const auto text = [&](const std::string& key) {
    return info.text(("/config/common_config/" + key).c_str());
  };
  const std::string activities = text("activities/0") + text("activities/1");
  return {.is_known = true,
          .has_cpu = activities.find("CPU") != std::string::npos,
          .has_npu = activities.find("NPU") != std::string::npos,
          .has_stacks = text("with_stack") == "true",
          .has_memory = text("profile_memory") == "true",
          .active_steps = csv::parse_integer(text("schedule/active")).value_or(0)};
}

// Without it, the times of records are not checked against it.
std::optional<Nanos> end_of_capture(const fs::path& end_info, Problems& problems) {
  if (std::error_code means_no; !fs::exists(end_info, means_no)) return std::nullopt;
  try {
    return SettingsFile(end_info, problems).number("/collectionTimeEnd", forever / 3 / microsecond) *
           microsecond;
  } catch (const ContentError&) {
    problems.add({&damaged_records, 1, 0, Loss::none, {"end_info has no time"}});
    return std::nullopt;
  }
}

TickClock clock_of_torch(const Listing& listing, const std::optional<FolderFiles>& host,
                         std::optional<SettingsFile> info, Problems& problems) {
  const double megahertz = host ? host->info.megahertz("/CPU/0/Frequency") : 0;
  if (host && !info) return host->host_clock(megahertz);
  if (!info) info.emplace(listing.top / "profiler_info.json", problems);  // which says that it is missing
  const bool counts_ticks = info->text("/start_info/syscnt_enable") == "true";
  const double own_megahertz = counts_ticks ? info->megahertz("/start_info/freq") : 0;
  if (host) return host->host_clock(counts_ticks && megahertz > 0 ? megahertz : own_megahertz);
  const std::int64_t last = info->number("/end_info/MonotonicTimeEnd");
  const Nanos end = info->number("/end_info/collectionTimeEnd");
  if (!counts_ticks) return {static_cast<std::uint64_t>(last), end};
  if (own_megahertz == 0) info->refuse("has no usable freq");
  return {static_cast<std::uint64_t>(info->number("/start_info/start_cnt")),
          end - last + info->number("/start_info/start_monotonic"), 1000 / own_megahertz};
}

}  // namespace

Settings Settings::of(const Listing& listing) {
  Settings settings;
  Problems& problems = settings.problems;
  std::optional<FolderFiles> host;
  if (!listing.host.empty()) {
    host.emplace(listing.host, "", problems);
    settings.host_clock = host->host_clock(host->info.megahertz("/CPU/0/Frequency"));
    settings.begin = host->begin();
    settings.has_one_core = host->info.number("/platform_version") == platform_of_310b;
    settings.end = end_of_capture(listing.host / "end_info", problems);
    read_sample(SettingsFile(listing.host / "sample.json", problems), settings);
  }
  const auto has_series_in = [&](Folder folder, std::uint16_t device = 0) {
    return std::ranges::any_of(listing.series, [&](const Series& series) {
      return series.layout->folder == folder && series.device == device;
    });
  };
  for (const auto& [device, folder] : listing.devices) {
    if (has_series_in(Folder::device, device))
      settings.devices[device] = device_settings(folder, fmt::format(".{}", device), problems);
  }
  if (!listing.older.empty()) {
    throw needs_export(
        fmt::format("{} is raw data in the layout of an older release, which ada-pa does not know",
                    listing.older.front().filename().string()));
  }
  std::optional<SettingsFile> info;
  try {
    info = profiler_info_in(listing.top, problems);
  } catch (const ContentError&) {
    if (!host) throw;
  }
  if (info) settings.torch = torch_settings(*info);
  if (has_series_in(Folder::framework))
    settings.torch_clock = clock_of_torch(listing, host, std::move(info), problems);
  return settings;
}

Nanos end_of_last_kernel(const Listing& listing, const Settings& settings) {
  constexpr std::uint64_t most_logs = 4096;
  Nanos latest = 0;
  for (const Series& series : listing.series) {
    const Layout& layout = *series.layout;
    if (layout.content != Content::logs) continue;
    const std::uint64_t records = series.size() / layout.size;
    std::string tail(std::min(records, most_logs) * layout.size, '\0');
    series.read((records * layout.size) - tail.size(), tail);
    for (std::size_t at = 0; at < tail.size(); at += layout.size) {
      const std::optional<LogRecord> log = decode_log(Fields(&tail[at]), false);
      if (layout.has_magic(&tail[at]) && log && log->edge == Edge::end && is_on_core(log->type, false))
        latest = std::max(latest, settings.devices.at(series.device).clock.time_of(log->time));
    }
  }
  return latest < settings.begin ? 0 : latest;
}

}  // namespace ada::capture::raw
