#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/model/problems.hpp"
#include "stages/advice/producer.hpp"
#include "stages/breakdown/builder.hpp"
#include "stages/memory/memory_log.hpp"
#include "stages/tasks/task_sweep.hpp"
#include "stages/timeline/records/profile_facts.hpp"
#include "stages/timeline/timeline_analysis.hpp"

namespace ada {

// Gives a claim's times and counts as those of one iteration, of the kind in which it costs most.
struct TextUnit {
  double factor = 1;
  std::string suffix;  // " per decode"; empty if the capture has no iterations
  double count_factor = 1;

  [[nodiscard]] std::string time(Nanos over_window) const;
  [[nodiscard]] std::string time_with_suffix(Nanos over_window) const { return time(over_window) + suffix; }
  [[nodiscard]] std::string count(std::int64_t over_window, std::string_view noun) const;
};

// All that the notes on a device's profile are made from.
struct DeviceEvidence {
  const TaskSummary& summary;
  const TaskIndex& index;
  const ProfileFacts& facts;
  const Problems& problems;
  const Producer& producer;
  const Filter& filter;
  std::shared_ptr<const DeviceWork> work;
  const TimeBreakdown& breakdown;
  const Ledger& ledger;
  const BreakdownClues& clues;
  std::size_t top;
  const TimelineAnalysis* timeline;  // these two may be null
  const MemoryPeak* memory;

  [[nodiscard]] bool has_several_devices() const {
    return breakdown.devices.size() > 1 ||
           (!work->steps.empty() && work->steps.front().device != work->steps.back().device);
  }

  [[nodiscard]] double share_of(Nanos time) const { return fraction(time, breakdown.whole.total()); }
  // Thresholds go by this, so that a long stall does not hide what the usual iteration spends its time on.
  [[nodiscard]] double weight_of(Nanos time) const;
  [[nodiscard]] Recommendations recommendations() const { return producer.recommendations(*this); }
  [[nodiscard]] TextUnit unit_of(const Claim& claim) const;
  // "3 ms per step"
  [[nodiscard]] std::string time_text(const Claim& claim) const {
    return unit_of(claim).time_with_suffix(claim.time);
  }
  // The unclaimed entries of one category, or of one part of the time.
  [[nodiscard]] Claim unclaimed(std::string_view category) const;
  [[nodiscard]] Claim unclaimed(TimePart part) const;
  // Why the breakdown has only its three parts, and how to get more.
  [[nodiscard]] std::string_view only_totals_text() const;
  // Whether a backward pass or an optimizer ran.
  [[nodiscard]] bool is_training() const;
};

// "Cast [4096, 1, 151936]", from shapes such as "4096,1,151936".
std::string kernel_text(std::string_view type, std::string_view input_shapes = {});

// "in aten::item, at train.py(52): train". Empty if neither tells where the host was.
std::string host_place_text(std::string_view call, std::string_view source);

// Lets each rule claim its time in `ledger`, which is the evidence's. The finding that could save most comes
// first, and those that claim nothing last.
std::vector<Finding> findings_of(const DeviceEvidence& evidence, Ledger& ledger);

// The keys of the findings that would only repeat the breakdown.
std::vector<std::string_view> covered_by_breakdown(const DeviceEvidence& evidence,
                                                   const std::vector<Finding>& findings);

}  // namespace ada
