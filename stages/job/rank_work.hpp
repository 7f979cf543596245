#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/model/job_facts.hpp"

// What is kept of a device's profile to compare it with other ranks and other runs.
namespace ada {

struct DeviceWork;

// The three parts add up to the span.
struct TimeSplit {
  Nanos span = 0;
  Nanos computing = 0;
  Nanos communication = 0;  // that no computing overlaps
  Nanos free = 0;

  void add(const TimeSplit& other);
  [[nodiscard]] TimeSplit divided_by(std::int64_t count) const;
};

struct RankStep : TimeSplit {
  std::string step;  // empty in a profile without steps
  std::optional<Nanos> host;
};

// Times by name.
using NamedTimes = std::map<std::string, Nanos>;
void add_times(const NamedTimes& more, NamedTimes& sums);

struct RankWork {
  std::string level;
  std::vector<RankStep> steps;  // of several devices, the mean
  NamedTimes free_time;         // by source line or else call, and cause; empty without a timeline
  JobFacts facts;

  [[nodiscard]] TimeSplit total() const;
};

RankWork rank_work_of(const DeviceWork& work);

// Some of a rank's communication ops.
struct CollectiveBatch {
  static constexpr std::int32_t unknown = -1;

  // Ops that differ only in their serial number.
  struct Series {
    std::string name;   // without that number
    std::string group;  // its id, if known
    std::string step;
  };
  struct Op {
    std::size_t series = 0;
    std::int64_t serial = 0;
    Nanos duration = 0;
    Nanos wait = 0;                     // as far as its parts tell
    std::int32_t waited_for = unknown;  // a place in the group
  };

  std::vector<Series> series;
  std::vector<Op> ops;
};

// Hands over all collectives, a bounded number at a time.
void for_each_batch(const DeviceWork& work, const std::function<void(const CollectiveBatch&)>& take);

// The last three digits of its group's id: 586 for allReduce__586_3_1. Empty for other names.
std::string_view group_digits_in(std::string_view op_name);
// The same of an id.
std::string last_digits_of(std::string_view group_id);

}  // namespace ada
