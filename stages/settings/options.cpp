#include "stages/settings/options.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

namespace ada::profiler {
namespace {

using Accepted = std::optional<Json>;
using Choices = std::vector<std::string>;

constexpr auto metrics = std::to_array<Metric>({
    {"AiCoreNone", "ACL_AICORE_NONE", ""},
    {"PipeUtilization", "ACL_AICORE_PIPE_UTILIZATION",
     "the time and ratio of each pipe (mac, vec, scalar, mte1 to mte3, fixpipe) and icache_miss_rate"},
    {"ArithmeticUtilization", "ACL_AICORE_ARITHMETIC_UTILIZATION",
     "the mac and vec ratios by data type, cube_fops and vector_fops"},
    {"Memory", "ACL_AICORE_MEMORY_BANDWIDTH", "memory bandwidths in GB/s"},
    {"MemoryL0", "ACL_AICORE_L0B_AND_WIDTH", "the L0 buffers' bandwidths in GB/s"},
    {"MemoryUB", "ACL_AICORE_MEMORY_UB", "the unified buffer's bandwidths in GB/s"},
    {"ResourceConflictRatio", "ACL_AICORE_RESOURCE_CONFLICT_RATIO", "conflict ratios"},
    {"L2Cache", "ACL_AICORE_L2_CACHE", "L2 cache counters"},
    {"MemoryAccess", "ACL_AICORE_MEMORY_ACCESS", "the data moved, in KB"},
});

Accepted kept_if(bool is_allowed, const Json& value) { return is_allowed ? Accepted(value) : std::nullopt; }

bool is_among(const Choices& choices, const Json& value) {
  return value.is_string() && std::ranges::count(choices, value.get<std::string>()) > 0;
}

// As Python's `not value`.
bool is_false_like(const Json& value) {
  return value.empty() || value == Json(false) || value == Json(0) || value == Json("");
}

Json without_repeats(const Json& list) {
  std::set<Json> seen;
  Json kept = Json::array();
  for (const Json& item : list) {
    if (seen.insert(item).second) kept.push_back(item);
  }
  return kept;
}

// In Python, true and false are the integers 1 and 0.
Json as_number(const Json& value) { return value.is_boolean() ? Json(value.get<bool>() ? 1 : 0) : value; }

Accepted integer_from(const Json& value, int least) {
  const Json number = as_number(value);
  // An unsigned value may lie beyond what a signed comparison can hold.
  return kept_if(number.is_number_integer() && number.get<double>() >= least, number);
}

Option flag(const char* name) {
  return {name, false, "true or false", [](const Json& value) { return kept_if(value.is_boolean(), value); }};
}

Option integer(const char* name, int least, int default_value) {
  return {name, default_value, fmt::format("a whole number of {} or more", least),
          [least](const Json& value) { return integer_from(value, least); }};
}

// With no choices, any string is allowed.
Option list(const char* name, const Choices& choices, const Json& default_value = Json::array()) {
  const auto accept = [=](const Json& value) -> Accepted {
    if (is_false_like(value)) return default_value;
    const auto fits = [&](const Json& item) {
      return choices.empty() ? item.is_string() : is_among(choices, item);
    };
    if (!value.is_array() || !std::ranges::all_of(value, fits)) return std::nullopt;
    return without_repeats(value);
  };
  const std::string items = choices.empty() ? "strings" : fmt::format("{}", fmt::join(choices, ", "));
  return {name, default_value, "a list of " + items, accept, choices};
}

Option level() {
  const Choices choices{"Level0", "Level1", "Level2", "Level_none"};
  return {"profiler_level", "Level0", fmt::format("one of {}", fmt::join(choices, ", ")),
          [=](const Json& value) { return kept_if(is_among(choices, value), value); }, choices};
}

Option metric() {
  Choices choices;
  for (const Metric& known : metrics) choices.emplace_back(known.name);
  const auto accept = [](const Json& value) {
    const Metric* found = find_metric(value);
    return found == nullptr ? std::nullopt : Accepted(found->name);
  };
  return {"aic_metrics", "PipeUtilization", fmt::format("one of {}", fmt::join(choices, ", ")), accept,
          choices};
}

Option export_type() {
  Option option = list("export_type", {"text", "db"}, Json::array({"text"}));
  option.allowed = "text, db, or a list of them";
  option.accept = [as_list = option.accept](const Json& value) {
    return as_list(value.is_string() && !is_false_like(value) ? Json::array({value}) : value);
  };
  return option;
}

Accepted accept_threshold(const Json& value) {
  if (value.is_boolean()) return as_number(value);
  return kept_if(value.is_null() || (value.is_number() && value.get<double>() >= 0), value);
}

Option activities() {
  const Choices choices{"CPU", "NPU"};
  const auto accept = [=](const Json& value) -> Accepted {
    if (!value.is_array()) return std::nullopt;
    Json known = Json::array();
    for (const std::string& choice : choices) {
      const auto names_it = [&](const Json& item) {
        return item.is_string() && boost::iequals(item.get<std::string>(), choice);
      };
      if (std::ranges::any_of(value, names_it)) known.push_back(choice);
    }
    return known.empty() ? Json(choices) : known;
  };
  return {"activities", choices, "a list of CPU, NPU, in any letter case", accept, choices};
}

Accepted accept_ranks(const Json& value) {
  if (!value.is_array()) return std::nullopt;
  Json ranks = Json::array();
  for (const Json& item : value) {
    if (const Accepted rank = integer_from(item, 0)) ranks.push_back(*rank);
  }
  return without_repeats(ranks);
}

}  // namespace

const std::vector<Option>& experimental_options() {
  static const std::vector<Option> options{
      level(),
      metric(),
      flag("l2_cache"),
      flag("record_op_args"),
      flag("op_attr"),
      flag("sys_io"),
      flag("sys_interconnection"),
      flag("mstx"),
      flag("msprof_tx"),
      {"data_simplification", true, "true, false or null",
       [](const Json& value) { return kept_if(value.is_boolean() || value.is_null(), value); }},
      {"gc_detect_threshold", nullptr, "null (off), or 0 or more milliseconds", accept_threshold},
      export_type(),
      list("host_sys", {"cpu", "mem", "disk", "network", "osrt", "numa"}),
      list("mstx_domain_include", {}),
      list("mstx_domain_exclude", {})};
  return options;
}

const std::vector<Option>& general_options() {
  static const std::vector<Option> options{
      activities(),
      {"prof_dir", "./", "a string", [](const Json& value) { return kept_if(value.is_string(), value); }},
      flag("analyse"),
      flag("async_mode"),
      flag("record_shapes"),
      flag("profile_memory"),
      flag("with_stack"),
      flag("with_flops"),
      flag("with_modules"),
      integer("active", 1, 1),
      integer("warmup", 0, 0),
      integer("start_step", -1, 0),
      flag("is_rank"),
      {"rank_list", Json::array(), "a list of whole numbers of 0 or more", accept_ranks},
      {"metadata", nullptr, "an object",
       [](const Json& value) { return kept_if(value.is_object() || value.is_null(), value); }}};
  return options;
}

const Option* find_option(std::span<const Option> options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

const Metric* find_metric(const Json& value) {
  if (!value.is_string()) return nullptr;
  const auto& text = value.get_ref<const std::string&>();
  const auto* found = std::ranges::find_if(
      metrics, [&](const Metric& known) { return known.name == text || known.stored == text; });
  return found == metrics.end() ? nullptr : found;
}

bool holds(const Json& list, const Json& item) {
  return list.is_array() && std::ranges::count(list, item) > 0;
}

}  // namespace ada::profiler
