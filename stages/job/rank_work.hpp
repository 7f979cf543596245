#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/model/notes.hpp"
#include "stages/compare/join.hpp"
#include "stages/model/iteration.hpp"
#include "stages/model/job_facts.hpp"

// What is kept of a device's profile to compare it with other ranks.
namespace ada {

struct DeviceWork;

// Computing, communication and free time add up to the span.
struct TimeSplit : TimeParts {
  Nanos span = 0;
  Nanos stall = 0;  // of `free`

  // A rank with only communication.json has neither computing nor free time.
  [[nodiscard]] bool is_split() const { return computing > 0 || free > 0; }
  [[nodiscard]] Nanos idle() const { return std::max<Nanos>(0, free - stall); }
  [[nodiscard]] Nanos own_computing() const { return std::max<Nanos>(0, computing - exchange); }
  // The time that does not depend on other ranks, and the time that does. The others wait for as long as a
  // rank stalls, so with its stalls in the second, the ranks compare as if there were none.
  [[nodiscard]] Nanos alone() const { return saturating_add(own_computing(), idle()); }
  [[nodiscard]] Nanos with_peers() const {
    return saturating_add(communication, saturating_add(computing - own_computing(), free - idle()));
  }

  void add(const TimeSplit& other);
  [[nodiscard]] TimeSplit scaled(double factor) const;
  [[nodiscard]] TimeSplit divided_by(std::int64_t count) const;
};

struct RankStep : TimeSplit {
  std::string step;  // empty in a profile without steps
};

// A stall in which a rank's own device was mostly idle. In any other stall, the rank waited for another.
struct OwnStall {
  // At most so many are kept for a rank, and for a job.
  static constexpr std::size_t most = 1000;

  std::optional<std::int64_t> iteration;
  std::int64_t order = 0;  // among all stalls that the rank has in that iteration
  Nanos start = 0;
  Nanos duration = 0;
  Nanos free = 0;
  std::string call;
  std::string next_kernel;
};

// A change that a job or some of its ranks need. The text and the figures are those of the rank `example`,
// which would save most.
struct JobFinding {
  std::string key;
  std::string text;
  std::string action;
  Nanos cost = 0;
  Nanos saving = 0;
  std::vector<std::int64_t> ranks;  // ascending
  std::int64_t example = 0;

  [[nodiscard]] bool is_of_stalls() const { return key == "stall" || key == "long_gap"; }
};

struct RankWork {
  std::vector<RankStep> steps;  // of several devices, the mean
  NamedTimes free_time;         // by source line or else call, and cause; empty without a timeline
  JobFacts facts;
  std::optional<Nanos> start;  // by its own clock
  std::vector<OwnStall> stalls;
  NamedTimes parts;  // of the model, such as "LM head", in its median iteration
  bool lost_records = false;
  std::vector<JobFinding> findings;  // without their ranks

  [[nodiscard]] TimeSplit total() const;
};

// Of the findings, it keeps a few that name a change.
RankWork rank_work_of(const DeviceWork& work, std::span<const Finding> findings = {});
// Splits a name in RankWork::free_time into the place, which may be empty, and the cause.
std::pair<std::string_view, std::string_view> split_free_label(std::string_view label);

// Of two in the middle, the lower. There is a value.
Nanos lower_median(std::vector<Nanos> values);

// The last three digits of its group's id: 586 for allReduce__586_3_1. Empty for other names.
std::string_view group_digits_in(std::string_view op_name);
// The same of an id.
std::string last_digits_of(std::string_view group_id);

}  // namespace ada
