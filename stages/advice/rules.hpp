#pragma once

#include <string_view>
#include <vector>

#include "stages/advice/evidence.hpp"

// Each rule has its thresholds, its evidence and its action. advice.cpp lists them in the order in which they
// claim time.
namespace ada::rules {

// Every category with this share of the window gets a finding.
inline constexpr double notable_share = 0.1;

inline constexpr std::string_view garbage_collection_action =
    "Call gc.freeze() after setup, or raise gc.set_threshold()";

inline constexpr std::string_view memory_copy_action =
    "Copy less memory, or copy on another stream while kernels run";

inline Nanos time_with_reason(const Claim& claim, IdleReason reason) {
  Nanos time = 0;
  for (const LedgerEntry* entry : claim.entries) time += entry->reason == reason ? entry->sum.time : 0;
  return time;
}

std::vector<Proposal> lost_records(const DeviceEvidence& evidence);
std::vector<Proposal> recorded_pauses(const DeviceEvidence& evidence);
std::vector<Proposal> stalls(const DeviceEvidence& evidence);
std::vector<Proposal> between_requests(const DeviceEvidence& evidence);
std::vector<Proposal> unseen_graphs(const DeviceEvidence& evidence);

std::vector<Proposal> garbage_collection(const DeviceEvidence& evidence);
std::vector<Proposal> data_loader(const DeviceEvidence& evidence);
std::vector<Proposal> compiling(const DeviceEvidence& evidence);
std::vector<Proposal> syncs(const DeviceEvidence& evidence);
std::vector<Proposal> eager_decodes(const DeviceEvidence& evidence);
std::vector<Proposal> slow_host(const DeviceEvidence& evidence);
std::vector<Proposal> memory_copies(const DeviceEvidence& evidence);
std::vector<Proposal> short_gaps(const DeviceEvidence& evidence);
std::vector<Proposal> other_idle_time(const DeviceEvidence& evidence);

std::vector<Proposal> bubbles(const DeviceEvidence& evidence);
std::vector<Proposal> waiting_for_ranks(const DeviceEvidence& evidence);
std::vector<Proposal> exposed_communication(const DeviceEvidence& evidence);

std::vector<Proposal> known_fusions(const DeviceEvidence& evidence);
std::vector<Proposal> slow_shape(const DeviceEvidence& evidence);
std::vector<Proposal> repeated_runs(const DeviceEvidence& evidence);
std::vector<Proposal> decode_matmuls(const DeviceEvidence& evidence);
std::vector<Proposal> large_families(const DeviceEvidence& evidence);

// The findings that claim no time, the most telling first.
std::vector<Finding> remarks(const DeviceEvidence& evidence);

}  // namespace ada::rules
