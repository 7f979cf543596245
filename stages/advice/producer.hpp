#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/notes.hpp"

namespace ada {

struct DeviceEvidence;

struct Advice {
  std::string key;
  Nanos saving = 0;  // the most that the change could give
  std::string text;
};

// What to change, in the terms of the program that made a profile. Where one is empty, the fact stands alone.
struct Cures {
  std::string_view sync_after_each_launch;
  std::string_view reading_back;
  std::string_view data_loader;
  std::string_view compiling;
  std::string_view garbage_collection;
  std::string_view python_tracing;
  bool has_torch_npu = false;  // whose fused ops may then be named
};

// What the analysis needs to know of a vendor's cards and profilers.
struct Producer {
  std::string_view device_name;  // "NPU"
  Cures (*cures)(const DeviceEvidence&);
  std::vector<Advice> (*own_advice)(const DeviceEvidence&);
  // What the profile cannot show, and which setting would.
  std::vector<Finding> (*missing_settings)(const DeviceEvidence&);
};

}  // namespace ada
