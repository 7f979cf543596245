#include "stages/capture/raw/reading/texts.hpp"

#include "core/model/limits.hpp"
#include "grammars/capture/raw/codes.hpp"

namespace ada::capture::raw {
namespace {

RuntimeType::Use use_of_runtime_type(std::string_view name) {
  using enum RuntimeType::Use;
  if (!core_of_runtime_type(name).empty()) return kernel;
  if (name.starts_with("KERNEL") || name == "STARS_COMMON") return kernel_of_node;
  if (name == "FFTS_PLUS") return sub_tasks;
  if (name == "FLIP_TASK") return flip;
  if (name == "PROFILING_ENABLE") return profiling_start;
  if (name == "PROFILING_DISABLE") return profiling_stop;
  return name == "MAINTENANCE" ? maintenance : other;
}

}  // namespace

void NameTable::add(std::uint64_t key, std::string_view name) {
  names_[key] = texts_.intern(name.substr(0, limits::name_length.most));
  limits::distinct_names.check(names_.size());
}

void Dictionary::add_type(Level level, std::uint64_t type, std::string_view name) {
  const std::uint64_t key = type_key(level, static_cast<std::uint32_t>(type));
  types.add(key, name);
  if (level == Level::runtime)
    runtime_types[type] = {types[key], texts.intern(core_of_runtime_type(name)), use_of_runtime_type(name)};
}

RuntimeType Dictionary::runtime_type(std::uint64_t type) const {
  if (const auto known = runtime_types.find(type); known != runtime_types.end()) return known->second;
  return {texts.intern(std::to_string(type)), no_text, RuntimeType::Use::unknown};
}

}  // namespace ada::capture::raw
