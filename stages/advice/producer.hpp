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
  std::string_view sync_in_each_op;
  std::string_view reading_back;
  std::string_view blocking_copy;
  std::string_view bare_sync;  // one that the program asks for itself
  std::string_view data_loader;
  std::string_view compiling;
  std::string_view python_tracing;
  std::string_view short_kernels = "fuse them";
  bool has_torch_npu = false;  // whose fused ops may then be named
};

// Those that are the same on any vendor's card.
Cures pytorch_cures(const DeviceEvidence& evidence);

// What the analysis needs to know of a vendor's cards and profilers.
struct Producer {
  std::string_view device_name;  // "NPU"
  Cures (*cures)(const DeviceEvidence&);
  std::vector<Advice> (*own_advice)(const DeviceEvidence&);
  // What the profile cannot show, and which setting would.
  std::vector<Finding> (*missing_settings)(const DeviceEvidence&);
};

}  // namespace ada
