#include "cli/views/report_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/capture_view.hpp"
#include "core/text/text.hpp"
#include "stages/reduce/verdict.hpp"

namespace ada::cli {
namespace {

// Without colour, a letter tells the phases apart.
struct PhaseStyle {
  std::string_view letter;
  std::string_view colour;
};
constexpr std::array<PhaseStyle, phase_names.size()> phase_styles{{{"C", "38;5;167"},
                                                                   {"s", "38;5;73"},
                                                                   {"t", "38;5;214"},
                                                                   {"m", "38;5;71"},
                                                                   {"L", "38;5;68"},
                                                                   {"c", "38;5;139"},
                                                                   {"w", "38;5;137"},
                                                                   {".", "38;5;245"},
                                                                   {"#", "38;5;32"},
                                                                   {"=", "38;5;205"}}};

std::string cells(std::size_t phase, std::size_t count) {
  return styled(repeated(uses_colour() ? "█" : phase_styles[phase].letter, count),
                phase_styles[phase].colour);
}

// Rounding the running sum keeps the bar's length right.
std::string bar(const PhaseTimes& phases, Nanos full, std::size_t width) {
  std::string text;
  Nanos sum = 0;
  std::size_t drawn = 0;
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    sum += phases[phase];
    const auto end = static_cast<std::size_t>(std::lround(fraction(sum, full) * static_cast<double>(width)));
    text += cells(phase, end - std::exchange(drawn, end));
  }
  return text;
}

std::string bars_text(const Ranking& ranking) {
  constexpr std::size_t figures_width = 21;
  std::vector<std::string> names;
  std::size_t name_width = 12;
  for (const OwnerTime& owner : ranking.owners) {
    names.push_back(printable(spoken_name(owner.name)));
    name_width = std::clamp<std::size_t>(width_of(names.back()), name_width, 34);
  }
  const auto line = [&](std::string_view name, std::string_view self, std::string_view share) {
    return fmt::format("  {} {} {}", left_aligned(name, name_width), right_aligned(self, 10),
                       right_aligned(share, 5));
  };

  std::string text = styled(line("op", "self time", "share") + "  by phase", "2") + '\n';
  Nanos rest = ranking.self;
  for (std::size_t i = 0; const OwnerTime& owner : ranking.owners) {
    const std::string drawn =
        bar(owner.phases, ranking.owners.front().self,
            std::max(terminal_width(), name_width + figures_width) - name_width - figures_width);
    text += fmt::format(
        "{}{}{}\n",
        line(names[i++], duration_text(owner.self), percent_text(fraction(owner.self, ranking.self))),
        drawn.empty() ? "" : "  ", drawn);
    rest -= owner.self;
  }
  if (const std::int64_t more = ranking.all_owners - std::ssize(ranking.owners); more > 0) {
    text += line(fmt::format("{} more", fmt::group_digits(more)), duration_text(rest),
                 percent_text(fraction(rest, ranking.self))) +
            '\n';
  }
  return text;
}

std::string legend_text(const Ranking& ranking) {
  std::string text;
  std::size_t used = 0;
  for (std::size_t phase = 0; phase < ranking.phases.size(); ++phase) {
    if (ranking.phases[phase] == 0) continue;
    const std::string label = fmt::format(" {} {}", phase_names[phase],
                                          percent_text(fraction(ranking.phases[phase], ranking.self)));
    used += label.size() + 3;
    if (used > terminal_width()) {
      text += '\n';
      used = label.size() + 3;
    }
    text += fmt::format("  {}{}", cells(phase, 1), label);
  }
  return text.empty() ? text : text + '\n';
}

std::string verdict_text(const Ranking& ranking) {
  constexpr std::size_t time_width = 10;
  std::string text = styled(wrapped(printable(ranking.verdict.headline), "", "  "), "1");
  for (const auto& [time, meaning, is_detail] : ranking.verdict.lines) {
    const std::string figure =
        right_aligned(duration_text(time), is_detail ? 2 * time_width : time_width) + "  ";
    text += wrapped(printable(meaning), figure, std::string(width_of(figure), ' '));
  }
  if (const std::string selection = selection_text(ranking); !selection.empty())
    text += wrapped(fmt::format("({})", selection), "  ", "  ");
  return text;
}

std::string heading(const RecordingReport& report) {
  if (report.recording.device_work)
    return styled(shortened(printable(report.title), terminal_width()), "1") + '\n';
  std::string counts = fmt::format(": {}, {}", counted(report.recording.records, "record"),
                                   counted(report.profile.spans, "span"));
  if (report.profile.filtered_out > 0)
    counts += fmt::format(" ({} filtered out)", fmt::group_digits(report.profile.filtered_out));
  const std::size_t room = terminal_width() - std::min(terminal_width(), counts.size());
  return styled(shortened(printable(report.title), room), "1") + counts + '\n';
}

std::string files_text(const RecordingReport& report) {
  if (report.files.empty()) return {};
  const std::string folder = report.folder.empty() ? "" : fmt::format(" in {}", report.folder.string());
  return '\n' +
         wrapped(printable(fmt::format("wrote{}: {}", folder, fmt::join(report.files, " "))), "  ", "    ");
}

}  // namespace

std::string problem_text(const std::string& title, const Problem& problem) {
  const std::uint64_t line = problem.first_line;
  return fmt::format("{}: {}: {}{}: {}", title, problem.kind->key, problem.count,
                     line == 0 ? "" : fmt::format(", first at line {}", line), problem.text());
}

void warn_of_problems(const std::string& title, const Problems& problems) {
  for (const Problem& problem : problems) print_warning(problem_text(title, problem));
}

std::string findings_text(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    const std::string action = finding.action.empty() ? "" : fmt::format(" {}.", finding.action);
    text += wrapped(printable(finding.text + action), "  * ", "    ");
  }
  return text;
}

std::string report_text(const RecordingReport& report, const ReportOptions& options) {
  if (has_breakdown(report)) return capture_text(report, options);
  const Recording& recording = report.recording;
  std::string text = heading(report) + '\n' + verdict_text(report.ranking) +
                     findings_text(findings_beyond_verdict(report.ranking));
  if (!recording.notes.replaces_owners && report.profile.spans > 0)
    text +=
        '\n' + (report.ranking.owners.empty() ? "" : bars_text(report.ranking)) + legend_text(report.ranking);
  if (recording.device_work && !options.shows_all_tables) return text + files_text(report);
  for (const Table& table : recording.notes.tables) {
    if (!table.rows.empty()) text.append("\n").append(table_text(table.for_people(), options.top));
  }
  return text + files_text(report);
}

}  // namespace ada::cli
