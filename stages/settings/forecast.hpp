#pragma once

#include "stages/settings/settings.hpp"

namespace ada::profiler {

// A file, or a group of columns of kernel_details.csv.
struct Expectation {
  std::string_view key;
  std::string_view title;
  std::optional<bool> is_expected;  // nothing if the settings leave it open
  std::string note;                 // what it holds, or the setting to change
};

// Empty for MindSpore's settings.
std::vector<Expectation> forecast(const Settings& settings);

}  // namespace ada::profiler
