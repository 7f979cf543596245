#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ada::step {

// Of the device's clock. Wide enough for the differences and sums of unsigned 64-bit counts.
__extension__ using Count = __int128;
inline constexpr std::int64_t nanos_per_count = 10;

// A row of a step table: a count for each column.
using Cells = std::vector<Count>;

// The columns of a phase or a reduce.
struct Interval {
  std::size_t duration;
  std::size_t start;
  std::size_t end;
};

// What the columns of a step table mean, in any layout.
class Columns {
 public:
  // Takes names in any letter case. Throws a ContentError that names a missing column.
  explicit Columns(std::vector<std::string> header);

  // The nine that a table of training steps begins with.
  static std::vector<std::string> leading_names();

  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  // 48 for stream_48_0_Receive; empty if the name has no stream.
  [[nodiscard]] std::string_view stream_of(const Interval& reduce) const;

  std::vector<std::string> names;
  std::size_t number;
  Interval step;
  std::vector<Interval> phases;  // iteration_interval, then fp_and_bp and tail, or fp for inference
  std::vector<Interval> reduces;

 private:
  [[nodiscard]] std::size_t require(std::string_view name) const;

  std::map<std::string, std::size_t> places_;  // by name in lower case
};

}  // namespace ada::step
