#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/notes.hpp"
#include "stages/breakdown/ledger.hpp"

namespace ada {

struct DeviceEvidence;

// What a rule has found, and the time that it claims for it.
struct Proposal {
  std::string key;
  Claim claim;
  std::string text;
  std::string action;            // empty if the evidence supports none
  std::optional<Nanos> saving;   // if the action could save less than the claim
  std::optional<double> figure;  // if that is not the claim's share of the window
};

// A rule looks only at time that no earlier rule has claimed.
using Rule = std::vector<Proposal> (*)(const DeviceEvidence&);

// What to change, in the terms of the program that made a profile. Where one is empty, the fact stands alone.
struct Recommendations {
  std::string_view sync_in_each_op;
  std::string_view reading_back;
  std::string_view blocking_copy;
  std::string_view bare_sync;  // one that the program asks for itself
  std::string_view data_loader;
  std::string_view compiling;
  std::string_view python_tracing;
  std::string_view launch_setting;  // that speeds launches up, and that the capture shows to be off
  bool names_fused_ops = false;     // those of the table of fusions are available
};

// Those that are the same on any vendor's card.
Recommendations pytorch_recommendations();

// What the analysis needs to know of a vendor's cards and profilers.
struct Producer {
  std::string_view device_name;        // "NPU"
  std::string_view collective_prefix;  // of the types of its collectives
  Recommendations (*recommendations)(const DeviceEvidence&);
  // These two may be null.
  Rule slow_kernels;
  Rule conversions;
  // What the profile cannot show, and which setting would.
  std::vector<Finding> (*missing_settings)(const DeviceEvidence&);
};

}  // namespace ada
