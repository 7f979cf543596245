#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/model/step.hpp"
#include "core/time/time.hpp"

namespace ada {

// At each instant, a device is in exactly one of these states.
enum class TimePart : std::uint8_t {
  computing,
  communication,  // that no computing overlaps
  free
};
inline constexpr auto time_part_names =
    std::to_array<std::string_view>({"computing", "communication", "free"});
constexpr std::string_view name_of(TimePart part) { return time_part_names[static_cast<std::size_t>(part)]; }

struct TimeParts {
  Nanos computing = 0;
  Nanos communication = 0;
  Nanos free = 0;
  Nanos exchange = 0;  // of `computing`: in kernels that wait for other ranks

  [[nodiscard]] Nanos total() const { return saturating_add(saturating_add(computing, communication), free); }

  void add(TimePart part, Nanos time) {
    Nanos& sum = *std::array{&computing, &communication, &free}[static_cast<std::size_t>(part)];
    sum = saturating_add(sum, time);
  }
  void add(const TimeParts& more) {
    *this = {saturating_add(computing, more.computing), saturating_add(communication, more.communication),
             saturating_add(free, more.free), saturating_add(exchange, more.exchange)};
  }
  [[nodiscard]] TimeParts less(const TimeParts& part) const {
    return {computing - part.computing, communication - part.communication, free - part.free,
            exchange - part.exchange};
  }
};

enum class IterationKind : std::uint8_t {
  unknown,  // a training step, or a pass of which the capture does not tell
  prefill,
  decode,
  mixed,
  outside  // no iteration has this kind: it is for time that lies in no whole iteration
};
inline constexpr auto iteration_kind_names =
    std::to_array<std::string_view>({"iteration", "prefill", "decode", "mixed", "outside"});
constexpr std::string_view name_of(IterationKind kind) {
  return iteration_kind_names[static_cast<std::size_t>(kind)];
}

// A training step, or else one pass of the model. It runs from its first task to the next iteration's, or to
// its own last end.
struct Iteration {
  StepNumber number = 0;    // the step's own where there are steps; otherwise whole ones count from 1
  std::int64_t tokens = 0;  // 0 if not known
  Nanos start = 0;
  Nanos duration = 0;
  TimeParts time;          // adds up to the duration
  TimeParts left_out;      // of `time`: stalls, and waits between requests
  Nanos stall = 0;         // of `left_out`
  Nanos longest_wait = 0;  // the longest stretch in which no kernel does work of its own
  IterationKind kind = IterationKind::unknown;
  bool is_replayed = false;  // a graph ran some of its kernels

  [[nodiscard]] Nanos end() const { return start + duration; }
  // What the median and the figures of the usual iteration are made of.
  [[nodiscard]] TimeParts usual() const { return time.less(left_out); }
};

}  // namespace ada
