#include "cli/views/report_view.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/capture_view.hpp"
#include "cli/views/ranking_view.hpp"
#include "core/text/text.hpp"
#include "stages/breakdown/breakdown.hpp"
#include "stages/model/device_work.hpp"
#include "stages/reduce/verdict.hpp"
#include "stages/structure/structure.hpp"

namespace ada::cli {
namespace {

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

const structure::Structure* model_of(const Recording& recording) {
  return recording.device_work ? recording.device_work->structure.get() : nullptr;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace

void warn_of_problems(const std::string& title, const Problems& problems) {
  for (const Problem& problem : problems) {
    const std::uint64_t line = problem.first_line;
    print_warning(fmt::format("{}: {}: {}{}: {}", title, problem.kind->key, problem.count,
                              line == 0 ? "" : fmt::format(", first at line {}", line), problem.text()));
  }
}

std::string report_text(const RecordingReport& report, const ReportOptions& options) {
  if (has_breakdown(report)) return capture_text(report, options);
  const Recording& recording = report.recording;
  std::string text = heading(report) + '\n' + verdict_text(report.ranking) +
                     findings_text(findings_beyond_verdict(report.ranking));
  if (!recording.notes.replaces_owners && report.profile.spans > 0) text += owners_text(report.ranking);
  if (recording.device_work && !options.shows_all_tables) return text + files_text(report);
  for (const Table& table : recording.notes.tables) {
    if (!table.rows.empty()) text.append("\n").append(table_text(table.for_people(), options.top));
  }
  return text + files_text(report);
}

Json report_json(const RecordingReport& report, std::size_t top) {
  const Recording& recording = report.recording;
  Json line{{"input", report.input.path.string()},
            {"rank", or_null(report.input.rank_of(recording))},
            {"dump", report.number},
            {"declared", or_null(recording.declared)},
            {"records", recording.records},
            {"spans", report.profile.spans},
            {"problems", json_of(recording.problems)},
            {"files", report.files},
            {"format", recording.format},
            {"filtered_out", report.profile.filtered_out},
            {"ranking", json_of(report.ranking)},
            {"verdict", json_of(report.ranking.verdict)}};
  if (!recording.process.empty()) line["process"] = recording.process;
  if (const structure::Structure* model = model_of(recording)) {
    line["structure"] = {{"iterations", model->iterations.size()},
                         {"partial", model->partial},
                         {"basis", name_of(model->basis)},
                         {"layers", or_null(model->layers)}};
    line["peak_tflops"] = or_null(model->peak_tflops);
    line["verdict"]["model"] = Json::array();
    for (const Verdict& verdict : recording.device_work->breakdown->summary.of_kinds)
      line["verdict"]["model"].push_back(json_of(verdict));
  }
  line["tables"] = Json::object();
  for (const Table& table : recording.notes.tables) {
    if (!table.rows.empty()) line["tables"][table.key] = json_of(table, top);
  }
  return line;
}

}  // namespace ada::cli
