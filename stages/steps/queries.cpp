#include "stages/steps/queries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/text/text.hpp"

namespace ada::step {
namespace {

// Rounds as Python's round() does. Multiplying by a power of ten first would give other digits.
double rounded(double value, int decimals) {
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::optional<Segment> segment(std::string name, double start, double duration) {
  if (start < 0 || duration < 0) return std::nullopt;
  return Segment{std::move(name), rounded(start, 4), rounded(duration, 4)};
}

class Grapher {
 public:
  Grapher(const Columns& columns, const Cells& row, TimeType type)
      : columns_(columns), row_(row), type_(type) {}

  [[nodiscard]] std::vector<GraphLine> lines() const {
    std::vector<GraphLine> lines{{.segments = {segment("", 0, time(columns_.step.duration))}}, {}};
    for (const Interval& phase : columns_.phases) lines.back().segments.push_back(named(phase));
    for (std::vector<Interval>& reduces : streams()) lines.push_back(stream_line(std::move(reduces)));
    return lines;
  }

 private:
  [[nodiscard]] double time(std::size_t column) const { return time_of(row_[column], type_); }

  // The vendor converts first and subtracts then. Counts are subtracted first, which keeps them exact.
  [[nodiscard]] double between(std::size_t from, std::size_t to) const {
    return type_ == TimeType::systime ? static_cast<double>(row_[to] - row_[from]) : time(to) - time(from);
  }

  [[nodiscard]] std::optional<Segment> named(const Interval& interval) const {
    return segment(columns_.names[interval.duration], between(columns_.step.start, interval.start),
                   time(interval.duration));
  }

  [[nodiscard]] std::optional<Segment> gap(std::size_t from, std::size_t to) const {
    return segment("", between(columns_.step.start, from), between(from, to));
  }

  [[nodiscard]] std::vector<std::vector<Interval>> streams() const {
    std::vector<std::vector<Interval>> streams;
    std::map<std::string_view, std::size_t> places;
    for (const Interval& reduce : columns_.reduces) {
      const std::string_view stream = columns_.stream_of(reduce);
      if (stream.empty() || time(reduce.duration) == 0 || time(reduce.start) == 0 || time(reduce.end) == 0)
        continue;
      const auto [place, is_new] = places.try_emplace(stream, streams.size());
      if (is_new) streams.emplace_back();
      streams[place->second].push_back(reduce);
    }
    return streams;
  }

  [[nodiscard]] GraphLine stream_line(std::vector<Interval> reduces) const {
    std::ranges::stable_sort(reduces, {}, [this](const Interval& reduce) { return time(reduce.end); });
    GraphLine line{.stream = std::string(columns_.stream_of(reduces.front()))};
    std::size_t previous = columns_.phases.front().end;
    for (const Interval& reduce : reduces) {
      line.segments.push_back(gap(previous, reduce.start));
      line.segments.push_back(named(reduce));
      previous = reduce.end;
    }
    line.segments.push_back(gap(previous, columns_.step.end));
    return line;
  }

  const Columns& columns_;
  const Cells& row_;
  TimeType type_;
};

}  // namespace

double time_of(Count count, TimeType type) {
  constexpr double counts_per_millisecond = 100'000;
  const auto real = static_cast<double>(count);
  return type == TimeType::systime ? real : rounded(real / counts_per_millisecond, 4);
}

std::vector<GraphLine> graph_of(const Columns& columns, const Cells& row, TimeType type) {
  return Grapher(columns, row, type).lines();
}

Summary summary_of(const StepTable& table, TimeType type) {
  const Columns& columns = table.columns();
  const Cells average = table.row(0);
  Summary summary{.total = time_of(average[columns.step.duration], type)};
  for (const Interval& phase : columns.phases) {
    const double time = time_of(average[phase.duration], type);
    const std::string percent =
        summary.total == 0 ? "0" : shortest_text(rounded(time / summary.total * 100, 2));
    summary.phases.push_back({columns.names[phase.duration], time, percent + '%'});
  }
  return summary;
}

void ColumnStats::add(std::int64_t row, Count value) {
  if (first == 0) *this = {.first = row, .highest_row = row, .highest = value, .lowest = value};
  if (value > highest) highest_row = row;
  last = row;
  highest = std::max(highest, value);
  lowest = std::min(lowest, value);
  sum += value;
}

std::vector<ColumnStats> stats_by_group(const StepTable& table, std::size_t column, std::int64_t most) {
  const std::int64_t length = (table.size() + most - 1) / most;
  std::vector<ColumnStats> groups;
  for (std::int64_t row = 1; row <= table.size(); ++row) {
    if ((row - 1) % length == 0) groups.emplace_back();
    groups.back().add(row, table.row(row)[column]);
  }
  return groups;
}

}  // namespace ada::step
