#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The options of torch_npu's profiler, each with the values that it takes: docs/reference/profiler-config.md.
namespace ada::profiler {

using Json = nlohmann::ordered_json;

struct Option {
  std::string name;
  Json default_value;
  std::string allowed;  // for people
  // The form in which the profiler keeps a value; nothing if it is not allowed.
  std::function<std::optional<Json>(const Json&)> accept;
  std::vector<std::string> choices;  // if it has a fixed set of them
};

const std::vector<Option>& experimental_options();
// The keys of profiler_config.json beside "experimental_config".
const std::vector<Option>& general_options();

// Null if there is none.
const Option* find_option(std::span<const Option> options, std::string_view name);

struct Metric {
  std::string_view name;
  std::string_view stored;
  std::string_view columns;  // what it adds to kernel_details.csv
};

// By its name or its stored value. Null if there is none.
const Metric* find_metric(const Json& value);

// Whether `list` is an array with that item.
bool holds(const Json& list, const Json& item);

}  // namespace ada::profiler
