#pragma once

#include <string>

#include "stages/settings/settings.hpp"

// What `ada-pa config` prints.
namespace ada::cli {

std::string settings_text(const std::string& file, const profiler::Settings& settings);
profiler::Json settings_json(const profiler::Settings& settings);

// Every option, with its default and the values that it takes.
std::string options_text();
profiler::Json options_json();

}  // namespace ada::cli
