#pragma once

#include "stages/settings/settings.hpp"

// MindSpore's files have the same names as torch_npu's, but other keys and other rules.
namespace ada::profiler {

bool is_from_mindspore(const Json& document);

// The values as written, with a warning that they are not checked, and one if profiling would never start.
Settings mindspore_settings(const Json& document);

}  // namespace ada::profiler
