#include "cli/views/capture_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "core/text/text.hpp"
#include "stages/breakdown/breakdown.hpp"
#include "stages/model/device_work.hpp"
#include "stages/reduce/verdict.hpp"

namespace ada::cli {
namespace {

constexpr std::size_t screen_lines = 40;
constexpr std::size_t leading_changes = 3;  // come before all notes
constexpr std::size_t most_changes = 5;
constexpr std::size_t figures_of_a_column = 16;  // "  463.6 ms  100%"
constexpr std::size_t least_label = 12;
constexpr std::size_t widest_label = 56;

std::size_t count_lines(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count(text, '\n'));
}

std::string paragraph(std::string_view text, std::string_view first_indent = "",
                      std::string_view indent = "") {
  return wrapped(printable(text), first_indent, indent, screen_width());
}

// The breakdown and the kernel types have the same columns.
class TimeColumns {
 public:
  explicit TimeColumns(const BreakdownSummary& summary) : columns_(summary.columns) {
    for (const auto& line : summary.lines) label_width_ = std::max(label_width_, width_of(line.label) + 4);
    for (const auto& line : summary.kernel_types)
      label_width_ = std::max(label_width_, width_of(printable(line.label)) + 2);
    const std::size_t figures = columns_.size() * figures_of_a_column;
    label_width_ =
        std::min({label_width_, widest_label, std::max(screen_width(), figures + least_label) - figures});
  }

  [[nodiscard]] std::string titles() const {
    std::string text(label_width_, ' ');
    for (const auto& column : columns_) text += right_aligned(column.title, figures_of_a_column);
    return styled(text, "2") + '\n';
  }

  [[nodiscard]] std::string line(const BreakdownSummary::Line& line, std::size_t indent) const {
    std::string text = std::string(indent, ' ') + left_aligned(printable(line.label), label_width_ - indent);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const bool is_empty = line.times[i] == 0;
      text += right_aligned(is_empty ? "-" : duration_text(line.times[i]), 10) +
              right_aligned(is_empty ? "" : percent_text(fraction(line.times[i], columns_[i].total)), 6);
    }
    return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
  }

  // Where a name would be cut to the same text as another, it is shown from where the two differ.
  [[nodiscard]] std::string distinct_name(const std::string& name,
                                          std::span<const BreakdownSummary::Line> all) const {
    constexpr std::size_t room_for_beginning = 12;
    for (const BreakdownSummary::Line& other : all) {
      const std::size_t width = label_width_ - 2;
      if (other.label == name ||
          shortened(printable(other.label), width) != shortened(printable(name), width))
        continue;
      auto from = std::ranges::mismatch(name, other.label).in1;
      while (from != name.end() && from != name.begin() && continues_character(*from)) --from;
      const std::string beginning = shortened(printable(name), room_for_beginning);
      return beginning.substr(0, beginning.find("…")) + "…" + std::string(from, name.end());
    }
    return name;
  }

 private:
  std::span<const BreakdownSummary::Column> columns_;
  std::size_t label_width_ = least_label;
};

std::string opening_text(const RecordingReport& report, const BreakdownSummary& summary,
                         const TimeColumns& columns) {
  std::string text = styled(shortened(printable(report.title), screen_width()), "1") + '\n' +
                     paragraph(fmt::format("{}", fmt::join(summary.headline, " "))) + columns.titles();
  BreakdownSummary::Line total{.label = summary.columns.front().kind ? "Mean time" : "Time"};
  for (const auto& column : summary.columns) total.times.push_back(column.total);
  text += styled(columns.line(total, 0), "1");
  for (const auto& line : summary.lines) text += columns.line(line, line.is_detail ? 4 : 2);
  return text;
}

// With a filter on kernels, or with --top, the table of op types says what was asked.
std::string kernels_text(const RecordingReport& report, const ReportOptions& options,
                         const TimeColumns& columns) {
  const std::vector<Table>& tables = report.recording.notes.tables;
  const std::string selection = selection_text(report.ranking);
  if (const auto types = std::ranges::find(tables, "op_types", &Table::key);
      types != tables.end() && !options.shows_all_tables &&
      (!selection.empty() || options.top != ReportOptions().top)) {
    return '\n' +
           (selection.empty()
                ? ""
                : paragraph(fmt::format("The times above cover all kernels. Below, {}.", selection))) +
           table_text(types->for_people(), options.top);
  }
  std::string text;
  const std::vector<BreakdownSummary::Line>& largest =
      report.recording.device_work->breakdown->summary.kernel_types;
  for (const auto& line : largest)
    text += columns.line({columns.distinct_name(line.label, largest), false, line.times}, 2);
  return text.empty() ? "" : styled("Largest kernel types", "1") + '\n' + text;
}

// A change if it has an action, and otherwise a note.
std::string finding_text(const Finding& finding, std::size_t number) {
  if (finding.action.empty()) return paragraph(finding.text, "  * ", "    ");
  return numbered_change_text(number, finding.action, finding.claim ? finding.claim->saving_text : "",
                              finding.text);
}

// The order in which findings get room on the screen.
enum class Urgency : std::uint8_t { always, leading_change, cost, further_change, remark };

Urgency urgency_of(std::span<const Finding> findings, std::size_t index) {
  const auto cost = [](const Finding& finding) { return finding.claim ? finding.claim->cost : -1; };
  const Finding& finding = findings[index];
  if (index == 0 || &finding == &*std::ranges::max_element(findings, {}, cost)) return Urgency::always;
  if (!finding.action.empty())
    return index < leading_changes ? Urgency::leading_change : Urgency::further_change;
  return finding.claim ? Urgency::cost : Urgency::remark;
}

std::vector<bool> choose_findings(std::span<const Finding> findings, std::size_t room) {
  std::vector<std::size_t> indexes(findings.size());
  std::iota(indexes.begin(), indexes.end(), 0);
  std::ranges::stable_sort(indexes, {}, [&](std::size_t index) { return urgency_of(findings, index); });
  std::vector<bool> chosen(findings.size());
  for (const std::size_t index : indexes) {
    const Finding& finding = findings[index];
    const bool is_change = !finding.action.empty();
    const std::size_t lines = count_lines(finding_text(finding, 1));
    // The list of changes has no holes.
    if (urgency_of(findings, index) != Urgency::always &&
        (lines > room || (is_change && (index >= most_changes || !chosen[index - 1]))))
      continue;
    chosen[index] = true;
    room -= std::min(room, lines);
  }
  return chosen;
}

std::string closing_text(const RecordingReport& report, std::int64_t more_findings, bool shows_all) {
  std::string end;
  if (!shows_all)
    end = more_findings > 0
              ? fmt::format("--all-tables shows {} and all tables.", counted(more_findings, "more finding"))
              : "--all-tables shows all tables.";
  if (report.files.empty()) return end.empty() ? "" : paragraph(end);
  const std::string wrote = fmt::format("Wrote {} in ", counted(std::ssize(report.files), "file"));
  const std::size_t room =
      std::max(screen_width(), wrote.size() + end.size() + least_label + 2) - wrote.size() - end.size() - 2;
  const std::string folder =
      shortened(printable(report.folder.empty() ? "this folder" : report.folder.string()), room);
  if (shows_all)
    return paragraph(fmt::format("{}{}: {}", wrote, folder, fmt::join(report.files, " ")), "", "  ");
  return paragraph(fmt::format("{}{}. {}", wrote, folder, end));
}

}  // namespace

std::string changes_title_text(std::string_view saving_title) {
  constexpr std::string_view title = "What to change";
  return '\n' + styled(title, "1") + styled(right_aligned(saving_title, screen_width() - title.size()), "2") +
         '\n';
}

std::string numbered_change_text(std::size_t number, const std::string& action, std::string_view saving,
                                 std::string_view evidence) {
  const std::string lead = fmt::format("  {}. ", number);
  const std::size_t room = screen_width() - std::min(screen_width() / 2, width_of(saving) + 2);
  const std::string lines = wrapped(printable(action + '.'), lead, std::string(lead.size(), ' '), room);
  const std::string_view first(lines.data(), lines.find('\n'));
  return std::string(first) + right_aligned(saving, screen_width() - std::min(width_of(first), room)) +
         lines.substr(first.size()) +
         (evidence.empty() ? "" : styled(paragraph(evidence, "     ", "     "), "2"));
}

bool has_breakdown(const RecordingReport& report) {
  return report.recording.device_work && report.recording.notes.verdict.has_value();
}

std::string capture_text(const RecordingReport& report, const ReportOptions& options) {
  constexpr std::size_t lines_around_findings = 6;  // two titles, and the blank lines
  const BreakdownSummary& summary = report.recording.device_work->breakdown->summary;
  const TimeColumns columns(summary);
  std::string text = opening_text(report, summary, columns);
  const std::string kernels = kernels_text(report, options, columns);

  const std::vector<Finding> findings = findings_beyond_verdict(report.ranking);
  const std::size_t used =
      count_lines(text + kernels + closing_text(report, std::ssize(findings), false)) + lines_around_findings;
  const std::vector<bool> chosen =
      options.shows_all_tables ? std::vector<bool>(findings.size(), true)
                               : choose_findings(findings, screen_lines - std::min(screen_lines, used));
  std::string changes;
  std::string notes;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    if (chosen[i]) (findings[i].action.empty() ? notes : changes) += finding_text(findings[i], i + 1);
  }
  if (!changes.empty()) text += changes_title_text("Saves at most") + changes;
  if (!kernels.empty()) text += kernels.starts_with('\n') ? kernels : '\n' + kernels;
  if (!notes.empty()) text += '\n' + styled("Notes", "1") + '\n' + notes;
  for (const Table& table : report.recording.notes.tables) {
    if (options.shows_all_tables && !table.rows.empty())
      text += '\n' + table_text(table.for_people(), options.top);
  }
  return text + '\n' + closing_text(report, std::ranges::count(chosen, false), options.shows_all_tables);
}

}  // namespace ada::cli
