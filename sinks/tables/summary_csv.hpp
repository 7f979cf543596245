#pragma once

#include <span>
#include <string>

#include "core/model/table.hpp"
#include "core/time/time.hpp"
#include "stages/reduce/profile.hpp"

namespace ada {

struct EventTotal {
  std::string event;
  std::int64_t count = 0;
  Nanos total = 0;
};

double average_micros(Nanos total, std::int64_t count);

// The ranked events, in order of first span.
Table summary_table(const Profile& profile);

// The same with the events in the given order. See Catalog::whole_events.
Table event_table(std::span<const EventTotal> events, std::span<const std::string_view> whole_events);

}  // namespace ada
