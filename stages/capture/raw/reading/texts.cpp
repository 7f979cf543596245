#include "stages/capture/raw/reading/texts.hpp"

#include <fmt/format.h>

#include "core/model/limits.hpp"
#include "grammars/capture/raw/codes.hpp"
#include "stages/model/shared_keys.hpp"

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

TextId Texts::intern(std::string_view text) const { return keys::intern(texts_, text); }

void Dictionary::add(Table& table, std::uint64_t key, std::string_view name) {
  table[key] = texts_.intern(name.substr(0, limits::name_length.most));
  limits::distinct_names.check(table.size());
}

void Dictionary::add_name(Hash hash, std::string_view name) { add(names_, hash, name); }

void Dictionary::add_python_name(std::uint64_t key, std::string_view name) { add(python_names_, key, name); }

void Dictionary::add_type(Level level, std::uint64_t type, std::string_view name) {
  const std::uint64_t key = key_of(level, static_cast<std::uint32_t>(type));
  add(types_, key, name);
  if (level == Level::runtime)
    runtime_types_[type] = {types_[key], texts_.intern(core_of_runtime_type(name)),
                            use_of_runtime_type(name)};
}

RuntimeType Dictionary::runtime_type(std::uint64_t type) const {
  const auto known = runtime_types_.find(type);
  return known == runtime_types_.end() ? RuntimeType{as_text(type), no_text, RuntimeType::Use::unknown}
                                       : known->second;
}

TextId Dictionary::as_text(std::uint64_t number) const {
  const fmt::format_int digits(number);
  return texts_.intern({digits.data(), digits.size()});
}

}  // namespace ada::capture::raw
