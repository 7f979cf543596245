// Time that is no part of the usual iteration, or that may not be idle at all.
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "core/text/text.hpp"
#include "stages/advice/rules.hpp"

namespace ada::rules {
namespace {

// One gap of this share of the window is reported under a kind of its own.
constexpr double share_of_a_long_gap = 1.0 / 3;

// "A stall of 463 ms in step 2 ends with MatMul [8, 1024] [1024, 4096]."
std::string stall_sentence(const Stall& stall, const DeviceEvidence& evidence) {
  const TimeBreakdown& breakdown = evidence.breakdown;
  const auto count = static_cast<std::int64_t>(breakdown.stalls.size());
  const Nanos all =
      evidence.ledger.time_of([](const LedgerEntry& entry) { return entry.category == category::stall; });
  std::string text = count == 1
                         ? "A stall of " + duration_text(stall.duration)
                         : fmt::format("{} take {} in all. The longest, of {},", counted(count, "stall"),
                                       duration_text(all), duration_text(stall.duration));
  text += " begins at " + duration_text(stall.start - evidence.filter.origin());
  if (stall.iteration != no_step)
    text += fmt::format(", in {} {}", breakdown.has_steps ? "step" : "iteration",
                        evidence.work->step_index.name_of(stall.iteration));
  if (stall.next_kernel == no_name) return text + '.';
  return fmt::format("{}, and ends with {}.", text,
                     kernel_text(breakdown.names[stall.next_kernel], breakdown.names[stall.next_shapes]));
}

// The action for a reason that holds for over half of the stalls' time.
std::string action_by_reason(const Claim& claim, const DeviceEvidence& evidence) {
  const auto is_mostly = [&](IdleReason reason) { return time_with_reason(claim, reason) > claim.time / 2; };
  if (is_mostly(IdleReason::garbage_collection)) return std::string(garbage_collection_action);
  if (is_mostly(IdleReason::memory_copy)) return std::string(memory_copy_action);
  if (is_mostly(IdleReason::data_loader)) return std::string(evidence.recommendations().data_loader);
  return std::string(is_mostly(IdleReason::compiling) ? evidence.recommendations().compiling : "");
}

bool is_in_launching_call(const Stall& stall, const DeviceEvidence& evidence) {
  const std::string_view call = evidence.breakdown.names[stall.call];
  return call.find("aunch") != std::string_view::npos || call.find("ompile") != std::string_view::npos;
}

void explain_stall(const Stall& stall, const DeviceEvidence& evidence, Proposal& proposal) {
  const Names& names = evidence.breakdown.names;
  if (2 * stall.free < stall.duration) {
    proposal.text += " Most of it is spent in communication, so another rank was probably late.";
    proposal.action = "Run ada-pa on the job's folder to find the rank that stalls";
    return;
  }
  const std::string place = host_place_text(names[stall.call], names[stall.source]);
  const std::vector<Gap>& gaps = evidence.work->longest_gaps;
  const auto gap = std::ranges::find_if(gaps, [&](const Gap& one) {
    return std::min(one.end, stall.start + stall.duration) - std::max(one.start, stall.start) >
           stall.duration / 2;
  });
  const bool was_launched = gap != gaps.end() && gap->largest_part.cause == FreeCause::launched;
  const bool is_in_launch = is_in_launching_call(stall, evidence);
  const bool has_op = is_in_launch && gap != gaps.end() && gap->launch_call != names[stall.call];
  if (!place.empty())
    proposal.text += fmt::format(" The host was {}{}.", place, has_op ? ", for " + gap->launch_call : "");
  if (was_launched)
    proposal.text += " That kernel had already been launched, so the cause is on the device's side.";
  // In the first iteration, every kernel is new to the capture.
  const bool is_new = stall.is_next_new && !stall.is_in_first_iteration;
  if (is_new) proposal.text += " That kernel had not run with these shapes before.";

  proposal.action = action_by_reason(proposal.claim, evidence);
  if (!proposal.action.empty() || was_launched) return;
  if (is_new || is_in_launch) {
    if (is_in_launch) proposal.text += " A launch blocks like this when it loads or compiles its kernel.";
    proposal.action = fmt::format("Warm up {} at start-up",
                                  kernel_text(names[stall.next_kernel], names[stall.next_shapes]));
  } else if (!place.empty()) {
    proposal.action = fmt::format("Remove the host's pause {}", place);
  } else {
    proposal.text += evidence.timeline == nullptr ? " The capture's timeline would show what the host did."
                                                  : " No recorded call covers most of it.";
  }
}

}  // namespace

std::vector<Proposal> lost_records(const DeviceEvidence& evidence) {
  if (!evidence.problems.lost_device_records()) return {};
  const Claim claim = evidence.unclaimed(TimePart::free);
  return {{"lost_records", claim,
           fmt::format("Records of the device are lost. The {} without a task may hold lost kernels, so it "
                       "gets no cause.",
                       evidence.time_text(claim))}};
}

std::vector<Proposal> stalls(const DeviceEvidence& evidence) {
  if (evidence.breakdown.stalls.size() == 0) return {};
  const Stall longest = std::ranges::max(evidence.breakdown.stalls.all(), {}, &Stall::duration);
  const bool is_one_gap =
      evidence.breakdown.stalls.size() == 1 && evidence.share_of(longest.free) >= share_of_a_long_gap;
  Proposal proposal{is_one_gap ? "long_gap" : "stall", evidence.unclaimed(category::stall)};
  proposal.figure = evidence.share_of(proposal.claim.time);
  proposal.text = stall_sentence(longest, evidence);
  explain_stall(longest, evidence, proposal);
  return {std::move(proposal)};
}

std::vector<Proposal> between_requests(const DeviceEvidence& evidence) {
  const Claim claim = evidence.unclaimed(category::between_requests);
  return {{"between_requests", claim,
           fmt::format(
               "The device waits {} in all before prefills. The server probably had no request to work on.",
               duration_text(claim.time))}};
}

std::vector<Proposal> unseen_graphs(const DeviceEvidence& evidence) {
  if (evidence.timeline == nullptr) return {};
  Claim claim = evidence.ledger
                    .unclaimed([](const LedgerEntry& entry) {
                      return entry.category == category::launched || entry.category == category::unlinked;
                    })
                    .at_most(evidence.timeline->answers.in_unseen_graphs);
  if (claim.time == 0) return {};
  std::string text = fmt::format(
      "The device is not idle for {}: it runs a graph whose kernels were not recorded. No figure of "
      "computing has them.",
      evidence.time_text(claim));
  return {{.key = "missing_graph_kernels", .claim = std::move(claim), .text = std::move(text), .figure = 1}};
}

}  // namespace ada::rules
