#include "stages/settings/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/error.hpp"

namespace ada::profiler {
namespace {

constexpr const char* experimental_key = "experimental_config";

bool has_any(const Json& document, std::span<const Option> options) {
  return std::ranges::any_of(options, [&](const Option& option) { return document.contains(option.name); });
}

bool has_any_key(const Json& document, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return document.contains(key); });
}

bool records_mindspore_run(const Json& document) {
  return has_any_key(document, {"profiler_parameters", "ms_version"});
}

// MindSpore's files have the same names as torch_npu's, but other keys and other rules.
bool is_from_mindspore(const Json& document) {
  const bool has_own_keys =
      has_any_key(document, {"stop_step", "analyse_mode", "aicore_metrics", "parallel_strategy",
                             "profile_framework", "profile_communication", "prof_path"});
  const bool has_torch_keys =
      has_any_key(document, {experimental_key, "prof_dir", "active", "warmup", "is_rank"});
  return records_mindspore_run(document) || (has_own_keys && !has_torch_keys);
}

Origin origin_of(const Json& document, std::string_view file_name) {
  if (is_from_mindspore(document)) return Origin::mindspore;
  if (has_any_key(document, {"config", "start_info", "end_info"})) return Origin::info;
  if (file_name == "profiler_config.json" || document.contains(experimental_key)) return Origin::config;
  if (has_any(document, experimental_options())) return Origin::options;
  if (file_name.starts_with("profiler_info")) return Origin::info;
  return has_any(document, general_options()) ? Origin::config : Origin::options;
}

// The object under `key`, which is empty if the key is absent or null.
Json section(const Json& parent, const char* key) {
  const auto found = parent.find(key);
  if (found == parent.end() || found->empty()) return Json::object();
  if (found->is_object()) return *found;
  throw ContentError(fmt::format("\"{}\" must be an object, but its type is {}", key, found->type_name()));
}

// Recorded names have a leading underscore in some releases.
Json without_underscores(const Json& object) {
  Json plain = Json::object();
  for (const auto& [key, value] : object.items()) plain[key.substr(key.starts_with('_') ? 1 : 0)] = value;
  return plain;
}

class Resolver {
 public:
  explicit Resolver(Origin origin) : settings_{.origin = origin} {}

  Settings resolve(const Json& document) && {
    if (settings_.origin == Origin::options) read_options(without_underscores(document));
    if (settings_.origin == Origin::config) read_config(document);
    if (settings_.origin == Origin::info) read_info(document);
    if (settings_.origin == Origin::mindspore) read_mindspore(document);
    return std::move(settings_);
  }

 private:
  void read_options(const Json& object) {
    warn_of_unknown(object, experimental_options());
    take(object, experimental_options());
    if (settings_.origin == Origin::config && !was_given("aic_metrics")) now("aic_metrics") = "AiCoreNone";
    resolve_metric();
    resolve_markers();
    if (!holds(now("export_type"), "db")) reset("op_attr", false, "it needs db in export_type");
  }

  void read_config(Json document) {
    const Json experimental = section(document, experimental_key);
    for (const char* name : {"profiler_level", "aic_metrics"}) {
      if (!experimental.contains(name) || experimental[name].is_string()) continue;
      throw ContentError(fmt::format("{} is not a string, so the profiler ignores the whole file", name),
                         fmt::format("Give {}.", find_option(experimental_options(), name)->allowed));
    }
    const Json activities = document.value("activities", Json());
    if (activities.is_array() && !std::ranges::all_of(activities, &Json::is_string)) {
      throw ContentError("an item of activities is not a string, so the profiler ignores the whole file",
                         R"(Give "CPU", "NPU" or both.)");
    }
    read_options(experimental);
    document.erase(experimental_key);
    warn_of_unknown(document, general_options());
    take(document, general_options());
    note_dropped_items("activities",
                       "names other than CPU and NPU are skipped. If no name is left, both are used");
    note_dropped_items("rank_list", "only whole numbers of 0 or more are kept");
    if (is_on("is_rank") && !is_on("async_mode"))
      reset("analyse", false, "with is_rank, it needs async_mode");
    warn_if_nothing_is_profiled();
  }

  // The rules across options have been applied already, by a release whose rules may differ.
  void read_info(const Json& document) {
    const Json config = section(document, "config");
    take(without_underscores(section(config, experimental_key)), experimental_options());
    if (!was_given("aic_metrics")) now("aic_metrics") = "AiCoreNone";
    if (!was_given("profiler_level")) warn("the file records no profiler_level, so defaults are shown");

    Json common = section(config, "common_config");
    if (common.contains("activities") && common["activities"].is_array()) {
      for (Json& item : common["activities"]) {
        const std::string name = item.is_string() ? item.get<std::string>() : "";
        item = name.substr(name.rfind('.') + 1);  // ProfilerActivity.CPU
      }
    }
    for (const Option& option : general_options()) {
      if (common.contains(option.name)) take(common, {&option, 1});
    }
    if (common.contains("schedule")) record("schedule", without_underscores(section(common, "schedule")));
    for (const char* key : {"rank_id", "torch_npu_version", "cann_version"}) {
      if (document.contains(key)) record(key, document[key]);
    }
  }

  void read_mindspore(const Json& document) {
    settings_.given = settings_.effective = document;
    warn("these are MindSpore's settings, and are shown as written. ada-pa checks only torch_npu's settings");
    const auto step_number = [&](const char* key) {
      const Json step = document.value(key, Json());
      return step.is_number_integer() ? step.get<double>() : -1;
    };
    const double start = step_number("start_step");
    if (!records_mindspore_run(document) && (start < 0 || step_number("stop_step") < start))
      warn("profiling never starts. It needs a start_step, and a stop_step that is at least start_step");
  }

  void take(const Json& object, std::span<const Option> options) {
    for (const Option& option : options) {
      now(option.name) = option.default_value;
      if (!object.contains(option.name)) continue;
      const Json& value = settings_.given[option.name] = object[option.name];
      if (const std::optional<Json> accepted = option.accept(value)) {
        now(option.name) = *accepted;
      } else {
        explain(option.name, fmt::format("it must be {}", option.allowed));
      }
    }
  }

  void record(const char* name, const Json& value) { settings_.given[name] = now(name) = value; }

  void resolve_metric() {
    // The profiler looks at the level before it replaces an invalid one.
    const Json level = settings_.given.value("profiler_level", Json("Level0"));
    const bool collects_none = level == "Level0" || level == "Level_none";
    const bool is_invalid = change_of("aic_metrics") != nullptr;
    if (collects_none && was_given("aic_metrics")) {
      reset("aic_metrics", "AiCoreNone",
            fmt::format("{} collects no metrics. Use Level1 or Level2", level.get<std::string>()));
    } else if (collects_none || (is_invalid && now("profiler_level") == "Level0")) {
      now("aic_metrics") = "AiCoreNone";
    }
  }

  void resolve_markers() {
    const auto has_markers = [&] { return is_on("mstx") || is_on("msprof_tx"); };
    if (now("profiler_level") == "Level_none" && !has_markers())
      reset("mstx", true, "Level_none would collect nothing without it");
    if (!has_markers()) {
      for (const char* name : {"mstx_domain_include", "mstx_domain_exclude"})
        reset(name, Json::array(), "domains need mstx");
    } else if (!now("mstx_domain_include").empty()) {
      reset("mstx_domain_exclude", Json::array(), "mstx_domain_include is also set, and has priority");
    }
  }

  void note_dropped_items(const char* name, std::string_view reason) {
    if (!was_given(name) || change_of(name) != nullptr) return;
    const Option& option = *find_option(general_options(), name);
    // Each item is tried alone. If it is dropped, the result is empty, or both activities.
    const auto is_kept = [&](const Json& item) { return option.accept(Json::array({item}))->size() == 1; };
    if (!std::ranges::all_of(settings_.given[name], is_kept)) explain(name, reason);
  }

  void warn_of_unknown(const Json& object, std::span<const Option> known) {
    for (const auto& [key, value] : object.items()) {
      if (find_option(known, key) != nullptr) continue;
      std::string_view hint = "is not an option (see --list)";
      if (find_option(experimental_options(), key) != nullptr) hint = "belongs inside experimental_config";
      if (find_option(general_options(), key) != nullptr) hint = "is not an experimental option";
      warn(fmt::format("\"{}\" {}, so it is ignored", key, hint));
    }
  }

  void warn_if_nothing_is_profiled() {
    if (now("start_step") == 0)
      warn("start_step is 0, so profiling never starts. Give a future step, or -1 for the next step");
    if (is_on("is_rank") && now("rank_list").empty())
      warn("is_rank is true and rank_list is empty, so no rank is profiled");
    if (!is_on("is_rank") && !now("rank_list").empty())
      warn("rank_list has no effect unless is_rank is true");
  }

  void reset(const std::string& name, const Json& value, std::string_view reason) {
    if (now(name) == value) return;
    now(name) = value;
    explain(name, reason);
  }

  void explain(const std::string& name, std::string_view reason) {
    if (Change* earlier = change_of(name)) {
      earlier->reason += fmt::format(". Also, {}", reason);
      return;
    }
    Change& change = settings_.changes.emplace_back(Change{.option = name, .reason = std::string(reason)});
    if (was_given(name)) change.given.emplace(settings_.given[name]);
  }

  Change* change_of(const std::string& name) {
    const auto found = std::ranges::find(settings_.changes, name, &Change::option);
    return found == settings_.changes.end() ? nullptr : &*found;
  }

  void warn(std::string text) { settings_.warnings.push_back(std::move(text)); }
  Json& now(const std::string& name) { return settings_.effective[name]; }
  bool is_on(const std::string& name) { return now(name).get<bool>(); }
  [[nodiscard]] bool was_given(const std::string& name) const { return settings_.given.contains(name); }

  Settings settings_;
};

}  // namespace

Settings resolve(const Json& document, std::string_view file_name) {
  if (!document.is_object()) {
    throw ContentError(
        fmt::format("the settings must be an object, but their type is {}", document.type_name()),
        R"(For example: {"profiler_level": "Level1"})");
  }
  return Resolver(origin_of(document, file_name)).resolve(document);
}

}  // namespace ada::profiler
