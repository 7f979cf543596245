#pragma once

#include <string_view>

#include "stages/attribute/filter.hpp"
#include "stages/sort/span_store.hpp"
#include "stages/structure/finder/device_view.hpp"
#include "stages/structure/structure.hpp"

// Iterations from what the program or the user says of them.
namespace ada::structure {

// How much of an iteration the capture has.
enum class Extent : std::uint8_t {
  whole,
  partial,
  none  // the start only ends the iteration before
};

// Where an iteration begins. It lasts until the next of these.
struct IterationStart {
  std::int64_t task = 0;
  Extent extent = Extent::whole;
  // These three as far as the marks tell.
  StepNumber number = no_step;
  IterationKind kind = IterationKind::unknown;
  std::int64_t tokens = 0;
  bool ends_with_its_tasks = false;  // as the device was not observed from then until the next
};
using IterationStarts = LongList<IterationStart>;

// Whether a host span of this name is one that frameworks put around an iteration, or at its end.
bool is_known_range(std::string_view name);

// The host's spans that may tell where an iteration begins, by start.
struct HostRanges {
  SpanStore* spans = nullptr;  // null without a timeline
  const Catalog* catalog = nullptr;
};

// Each gives none if the capture does not have that evidence.
IterationStarts starts_at_pattern(const DeviceView& view, const HostRanges& ranges,
                                  const NamePattern& pattern, const Budget& budget);
IterationStarts starts_at_steps(const DeviceView& view, const Budget& budget);
// Files from 2023 have a span "Iteration <n>" in the device's time for each.
IterationStarts starts_at_device_marks(const DeviceView& view, const HostRanges& ranges,
                                       const Budget& budget);
IterationStarts starts_at_ranges(const DeviceView& view, const HostRanges& ranges, const Budget& budget);

}  // namespace ada::structure
