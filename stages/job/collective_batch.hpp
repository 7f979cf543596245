#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/time/time.hpp"

namespace ada {

struct DeviceWork;

// Some of a rank's communication ops, or of its exchanges, by start.
struct CollectiveBatch {
  static constexpr std::int32_t unknown = -1;

  // Ops that differ only in their serial number.
  struct Series {
    std::string name;   // without that number
    std::string group;  // its id, if known
    std::string step;
    bool is_exchange = false;
    bool is_by_order = false;  // the names have no serial numbers, so these count the ops of the step
  };
  struct Op {
    std::size_t series = 0;
    std::int64_t serial = 0;
    Nanos duration = 0;
    Nanos wait = 0;                     // as far as its parts tell
    std::int32_t waited_for = unknown;  // a rank within the group
    // By the rank's clock. Only point-to-point ops keep it, and the first ops of a group and of its steps.
    Nanos end = unknown;
  };

  // How many of a group's first ops, and of its first steps, keep an end.
  static constexpr std::size_t leading_ops = 512;
  static constexpr std::size_t leading_steps = 64;

  std::vector<Series> series;
  std::vector<Op> ops;
};

// Hands over all collectives and then all exchanges, a bounded number at a time.
void for_each_batch(const DeviceWork& work, const std::function<void(const CollectiveBatch&)>& take);

// Which way a point-to-point op moves data.
enum class Direction : std::uint8_t { collective, send, receive, both };
Direction direction_of(const std::string& op_name);

}  // namespace ada
