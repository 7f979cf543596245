#include "stages/settings/mindspore.hpp"

#include <algorithm>
#include <initializer_list>

namespace ada::profiler {
namespace {

bool has_any_key(const Json& document, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return document.contains(key); });
}

bool records_run(const Json& document) {
  return has_any_key(document, {"profiler_parameters", "ms_version"});
}

double step_number(const Json& document, const char* key) {
  const Json step = document.value(key, Json());
  return step.is_number_integer() ? step.get<double>() : -1;
}

}  // namespace

bool is_from_mindspore(const Json& document) {
  const bool has_own_keys =
      has_any_key(document, {"stop_step", "analyse_mode", "aicore_metrics", "parallel_strategy",
                             "profile_framework", "profile_communication", "prof_path"});
  const bool has_torch_keys =
      has_any_key(document, {"experimental_config", "prof_dir", "active", "warmup", "is_rank"});
  return records_run(document) || (has_own_keys && !has_torch_keys);
}

Settings mindspore_settings(const Json& document) {
  Settings settings{.origin = Origin::mindspore};
  settings.given = settings.effective = document;
  settings.warnings.emplace_back(
      "these are MindSpore's settings; only torch_npu's are checked, so they are shown as written");
  const double start = step_number(document, "start_step");
  if (!records_run(document) && (start < 0 || step_number(document, "stop_step") < start)) {
    settings.warnings.emplace_back(
        "profiling never starts: it needs a start_step, and a stop_step that is not before it");
  }
  return settings;
}

}  // namespace ada::profiler
