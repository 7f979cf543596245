#pragma once

#include <cstdint>
#include <string_view>

#include "stages/breakdown/device_booking.hpp"
#include "stages/breakdown/ledger.hpp"
#include "stages/timeline/timeline_analysis.hpp"

// Gives the booked time its categories and names.
namespace ada::booking {

// The time that is alike in these two, as the one number that a timeline's gaps are labelled with.
constexpr std::int32_t scope_of(IterationKind kind, LeftOut left_out) {
  return (static_cast<std::int32_t>(kind) << 8) | static_cast<std::int32_t>(left_out);
}

struct Naming {
  const TaskSource& source;
  const TimelineAnalysis* timeline;    // may be null
  std::string_view collective_prefix;  // that the producer puts before a collective's type
  bool tells_causes;                   // of free time
};

void add_entries(int device, const DeviceSums& booked, const Naming& naming, Ledger& ledger);

}  // namespace ada::booking
