#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stages/compare/join.hpp"
#include "stages/model/job_facts.hpp"

// What is kept of a device's profile to compare it with other ranks and other runs.
namespace ada {

struct DeviceWork;
struct FreeTime;

// Computing, communication and free time add up to the span.
struct TimeSplit {
  Nanos span = 0;
  Nanos computing = 0;
  Nanos communication = 0;  // that no computing overlaps
  Nanos free = 0;
  Nanos exchange = 0;  // of `computing`: in kernels that wait for other ranks

  [[nodiscard]] Nanos own_computing() const { return std::max<Nanos>(0, computing - exchange); }
  // The time that does not depend on other ranks, and the time that does.
  [[nodiscard]] Nanos alone() const { return saturating_add(own_computing(), free); }
  [[nodiscard]] Nanos with_peers() const {
    return saturating_add(communication, computing - own_computing());
  }

  void add(const TimeSplit& other);
  [[nodiscard]] TimeSplit scaled(double factor) const;
  [[nodiscard]] TimeSplit divided_by(std::int64_t count) const;
};

struct RankStep : TimeSplit {
  std::string step;  // empty in a profile without steps
  std::optional<Nanos> host;
};

struct RankWork {
  std::string level;
  std::vector<RankStep> steps;  // of several devices, the mean
  NamedTimes free_time;         // by source line or else call, and cause; empty without a timeline
  JobFacts facts;
  std::optional<Nanos> start;  // by its own clock

  [[nodiscard]] TimeSplit total() const;
};

RankWork rank_work_of(const DeviceWork& work);
// As RankWork::free_time has it.
NamedTimes by_place_and_cause(std::span<const FreeTime> free_time);

// `time` times `factor`, within the range of times.
Nanos scaled(Nanos time, double factor);

// The last three digits of its group's id: 586 for allReduce__586_3_1. Empty for other names.
std::string_view group_digits_in(std::string_view op_name);
// The same of an id.
std::string last_digits_of(std::string_view group_id);

}  // namespace ada
