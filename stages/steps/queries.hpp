#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stages/steps/table.hpp"

// The figures of MindInsight's step trace pages, digit for digit.
namespace ada::step {

enum class TimeType : std::uint8_t {
  realtime,  // milliseconds, to four decimals
  systime    // counts
};

double time_of(Count count, TimeType type = TimeType::realtime);

struct Segment {
  std::string name;  // empty for a gap
  double start;
  double duration;
};

struct GraphLine {
  std::string stream;                            // empty for the first two lines
  std::vector<std::optional<Segment>> segments;  // nothing where start or duration is negative
};

// The whole step, its phases, and the reduces of each stream.
std::vector<GraphLine> graph_of(const Columns& columns, const Cells& row, TimeType type);

struct Summary {
  struct Share {
    std::string phase;
    double time;
    std::string percent;  // "57.48%"
  };

  double total;
  std::vector<Share> phases;
};

Summary summary_of(const StepTable& table, TimeType type);

// The range and sum of one column over consecutive rows.
struct ColumnStats {
  void add(std::int64_t row, Count value);

  std::int64_t first = 0;  // 0 while it is empty
  std::int64_t last = 0;
  std::int64_t highest_row = 0;
  Count highest = 0;
  Count lowest = 0;
  Count sum = 0;
};

// All steps, in up to `most` groups of nearly equal length.
std::vector<ColumnStats> stats_by_group(const StepTable& table, std::size_t column, std::int64_t most);

}  // namespace ada::step
