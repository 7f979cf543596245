#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/time/time.hpp"

namespace ada::test {

// Builds the text of one dump: GeLog().span("Add", "Tiling", 0, 250).dump().
// Names come without brackets, and an empty op is nameless. Times are nanoseconds after `epoch`.
class GeLog {
 public:
  static constexpr Nanos epoch = 1'700'000'000 * second;
  static constexpr std::string_view end_marker = "Profiling dump end\n";
  static std::string header(std::int64_t records);

  // The thread of the records that follow; 1 at first.
  GeLog& thread(std::int64_t id);
  GeLog& start(std::string_view op, std::string_view event, Nanos time);
  GeLog& end(std::string_view op, std::string_view event, Nanos time);
  GeLog& instant(std::string_view op, std::string_view event, Nanos time);
  GeLog& span(std::string_view op, std::string_view event, Nanos from, Nanos to);

  // The record lines alone, and between a true header and the end marker.
  [[nodiscard]] const std::string& records() const { return records_; }
  [[nodiscard]] std::string dump() const;

 private:
  GeLog& record(std::string_view op, std::string_view event, Nanos time, std::string_view mark);

  std::string records_;
  std::int64_t count_ = 0;
  std::int64_t thread_ = 1;
};

// Puts `label`, such as "[rank3]:", before every line.
std::string labelled(std::string_view label, std::string_view text);

// A dump of `calls` [OpExecute] spans with two nameless children each, over 50 ops and 3 threads.
// One span around them all is written last.
std::string busy_dump(std::int64_t calls);

}  // namespace ada::test
