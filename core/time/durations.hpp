#pragma once

#include <algorithm>
#include <cstdint>

#include "core/time/time.hpp"

namespace ada {

// How many there were of something, and how long they took.
struct Durations {
  std::int64_t count = 0;
  Nanos total = 0;
  Nanos min = forever;
  Nanos max = 0;

  // A recording's durations have a bounded sum, so this cannot overflow.
  void add(Nanos duration) {
    ++count;
    total += duration;
    min = std::min(min, duration);
    max = std::max(max, duration);
  }

  void merge(const Durations& other) {
    count = saturating_add(count, other.count);
    total = saturating_add(total, other.total);
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }
};

// Some calls, and their total time. The count is 0 where only a time is known.
struct Amount {
  std::int64_t count = 0;
  Nanos time = 0;

  void add(const Amount& other) {
    *this = {saturating_add(count, other.count), saturating_add(time, other.time)};
  }
  // The time of one call.
  [[nodiscard]] Nanos each() const { return count == 0 ? 0 : time / count; }
  bool operator==(const Amount&) const = default;
};

// The union of intervals that come in order of their starts. No time is negative.
template <class Time = Nanos>
class IntervalUnion {
 public:
  void add(Time start, Time end) {
    length_ += std::max<Time>(0, end - std::max(start, end_));
    end_ = std::max(end_, end);
  }

  [[nodiscard]] Time length() const { return length_; }
  [[nodiscard]] Time end() const { return end_; }

  // `time` is not before the latest start.
  [[nodiscard]] Time length_before(Time time) const { return length_ - std::max<Time>(0, end_ - time); }

 private:
  Time length_ = 0;
  Time end_ = 0;
};

}  // namespace ada
