#include "cli/views/steps/step_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/report_view.hpp"
#include "core/text/text.hpp"
#include "stages/steps/notes.hpp"

namespace ada::cli {
namespace {

using step::TimeType;

constexpr std::size_t label_width = 24;
constexpr std::size_t figure_width = 13;
constexpr std::string_view solid = "█";

std::string time_text(double time, TimeType type) {
  return type == TimeType::systime ? fmt::format("{:.0f}", time) : fmt::format("{:.4f} ms", time);
}

std::string count_text(step::Count count, TimeType type) {
  return time_text(step::time_of(count, type), type);
}

std::string row_name(std::int64_t row) { return row == 0 ? "the average step" : fmt::format("step {}", row); }

// How many of `width` cells lie before `time`, on an axis from 0 to `full`.
std::size_t cells_before(double time, double full, std::size_t width) {
  if (full <= 0) return 0;
  return static_cast<std::size_t>(
      std::lround(std::clamp(time / full, 0.0, 1.0) * static_cast<double>(width)));
}

std::string line_text(std::string_view label, std::string_view figure, std::string_view rest) {
  std::string line = fmt::format("  {} {}  {}", left_aligned(printable(label), label_width),
                                 right_aligned(figure, figure_width), rest);
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

// What is left for bars. In a narrow terminal, lines wrap rather than lose them.
std::size_t rest_width() {
  constexpr std::size_t narrowest_line = 64;
  return std::max(terminal_width(), narrowest_line) - label_width - figure_width - 5;
}

// Segments on the step's axis, after their summed time. Even the shortest gets a mark.
std::string segments_text(std::string_view label, std::span<const step::Segment> segments, double full,
                          TimeType type) {
  std::vector<std::string_view> cells(rest_width(), "·");
  double sum = 0;
  for (const step::Segment& segment : segments) {
    const std::size_t from = cells_before(segment.start, full, rest_width());
    const std::size_t to = cells_before(segment.start + segment.duration, full, rest_width());
    std::ranges::fill(std::span(cells).subspan(from, to - from), solid);
    std::string_view& first = cells[std::min(from, rest_width() - 1)];
    if (segment.duration > 0 && first != solid) first = "▏";
    sum += segment.duration;
  }
  return line_text(label, time_text(sum, type), fmt::format("{}", fmt::join(cells, "")));
}

std::string stream_text(const step::GraphLine& line, double full, TimeType type) {
  std::vector<step::Segment> reduces;
  for (const auto& segment : line.segments) {
    if (segment && !segment->name.empty()) reduces.push_back(*segment);
  }
  const std::string label =
      reduces.size() == 1 ? reduces.front().name
                          : fmt::format("stream {}: {}", line.stream, counted(std::ssize(reduces), "reduce"));
  return segments_text(label, reduces, full, type);
}

}  // namespace

std::string step_summary_text(const step::Details& details, TimeType type) {
  constexpr std::size_t percent_width = 7;
  const std::size_t bar_width = rest_width() - percent_width - 2;
  const step::Summary summary = step::summary_of(*details.table, type);
  std::string text = line_text("average step", time_text(summary.total, type), "");
  for (const auto& [phase, time, percent] : summary.phases) {
    text += line_text(phase, time_text(time, type),
                      fmt::format("{}  {}", right_aligned(percent, percent_width),
                                  repeated(solid, cells_before(time, summary.total, bar_width))));
  }
  if (details.table->size() == 1 && summary.total == 0)
    text += "\n  The average skips the first step, and this trace has only one. Use --step 1.\n";
  const auto boundary = [](std::string_view what, const std::string& op) {
    return op.empty() ? "" : wrapped(fmt::format("{} {}", what, printable(op)), "  ", "    ");
  };
  const std::string boundaries = boundary("the forward pass starts at", details.origin.first_forward_op) +
                                 boundary("the backward pass ends at", details.origin.last_backward_op);
  if (!boundaries.empty()) text += '\n' + boundaries;
  const std::string findings = findings_text(step::findings_of(*details.table));
  return findings.empty() ? text : text + '\n' + findings;
}

std::string step_graph_text(const step::StepTable& table, std::int64_t row, TimeType type) {
  const step::Cells cells = table.row(row);
  const double full = step::time_of(cells[table.columns().step.duration], type);
  std::string text;
  std::int64_t negative = 0;
  for (const step::GraphLine& line : step::graph_of(table.columns(), cells, type)) {
    if (!line.stream.empty()) {
      text += stream_text(line, full, type);
      // Reduces stand between gaps.
      for (std::size_t i = 1; i < line.segments.size(); i += 2) negative += line.segments[i] ? 0 : 1;
      continue;
    }
    for (const auto& segment : line.segments) {
      if (segment)
        text +=
            segments_text(segment->name.empty() ? row_name(row) : segment->name, {&*segment, 1}, full, type);
      negative += segment ? 0 : 1;
    }
  }
  if (negative == 0) return text;
  return text + wrapped(fmt::format("({} not drawn: the start or the duration is negative)",
                                    counted(negative, "span")),
                        "  ", "  ");
}

std::string step_series_text(const step::StepTable& table, std::size_t column,
                             std::optional<std::int64_t> row, TimeType type) {
  constexpr std::int64_t most_lines = 24;
  const std::size_t bar_width = rest_width() - figure_width - 2;
  const std::string name = printable(table.columns().names[column]);
  if (row) {
    return wrapped(
        fmt::format("{} in {}: {}", name, row_name(*row), count_text(table.row(*row)[column], type)), "  ",
        "    ");
  }
  const std::vector<step::ColumnStats> groups = step::stats_by_group(table, column, most_lines);
  const step::ColumnStats& peak = *std::ranges::max_element(groups, {}, &step::ColumnStats::highest);
  const auto full = static_cast<double>(peak.highest);
  const bool is_grouped = table.size() > most_lines;

  std::string text =
      is_grouped ? line_text(name, "mean", right_aligned("highest", figure_width)) : line_text(name, "", "");
  for (const step::ColumnStats& group : groups) {
    const step::Count mean = group.sum / (group.last - group.first + 1);
    const std::size_t width = is_grouped ? bar_width : rest_width();
    const std::size_t filled = cells_before(static_cast<double>(mean), full, width);
    std::string rest = repeated(solid, filled) +
                       repeated("░", cells_before(static_cast<double>(group.highest), full, width) - filled);
    if (is_grouped) rest.insert(0, right_aligned(count_text(group.highest, type), figure_width) + "  ");
    text += line_text(group.first == group.last ? row_name(group.first)
                                                : fmt::format("steps {}-{}", group.first, group.last),
                      count_text(mean, type), rest);
  }
  return text + fmt::format("\n  highest in step {}: {}\n", peak.highest_row, count_text(peak.highest, type));
}

}  // namespace ada::cli
