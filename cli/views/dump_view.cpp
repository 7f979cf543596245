#include "cli/views/dump_view.hpp"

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

std::string heading(const DumpReport& report) {
  if (report.dump.device_work)
    return styled(shortened(printable(report.title), terminal_width()), "1") + '\n';
  std::string counts =
      fmt::format(": {}, {}", counted(report.dump.records, "record"), counted(report.profile.spans, "span"));
  if (report.profile.filtered_out > 0)
    counts += fmt::format(" ({} filtered out)", fmt::group_digits(report.profile.filtered_out));
  const std::size_t room = terminal_width() - std::min(terminal_width(), counts.size());
  return styled(shortened(printable(report.title), room), "1") + counts + '\n';
}

std::string files_text(const DumpReport& report) {
  if (report.files.empty()) return {};
  const std::string folder = report.folder.empty() ? "" : fmt::format(" in {}", report.folder.string());
  return '\n' +
         wrapped(printable(fmt::format("wrote{}: {}", folder, fmt::join(report.files, " "))), "  ", "    ");
}

const structure::Structure* model_of(const Dump& dump) {
  return dump.device_work ? dump.device_work->structure.get() : nullptr;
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

std::string dump_text(const DumpReport& report, const ReportOptions& options) {
  if (has_breakdown(report)) return capture_text(report, options);
  const Dump& dump = report.dump;
  std::string text = heading(report) + '\n' + verdict_text(report.ranking) +
                     findings_text(findings_beyond_verdict(report.ranking));
  if (!dump.notes.replaces_owners && report.profile.spans > 0) text += owners_text(report.ranking);
  if (dump.device_work && !options.shows_all_tables) return text + files_text(report);
  for (const Table& table : dump.notes.tables) {
    if (!table.rows.empty()) text.append("\n").append(table_text(table.for_people(), options.top));
  }
  return text + files_text(report);
}

Json dump_json(const DumpReport& report, std::size_t top) {
  const Dump& dump = report.dump;
  Json line{{"input", report.input.path.string()},
            {"rank", or_null(report.input.rank_of(dump))},
            {"dump", report.number},
            {"declared", or_null(dump.declared)},
            {"records", dump.records},
            {"spans", report.profile.spans},
            {"problems", json_of(dump.problems)},
            {"files", report.files},
            {"format", dump.format},
            {"filtered_out", report.profile.filtered_out},
            {"ranking", json_of(report.ranking)},
            {"verdict", json_of(report.ranking.verdict)}};
  if (!dump.process.empty()) line["process"] = dump.process;
  if (const structure::Structure* model = model_of(dump)) {
    line["structure"] = {{"iterations", model->iterations.size()},
                         {"partial", model->partial},
                         {"basis", name_of(model->basis)},
                         {"layers", or_null(model->layers)}};
    line["peak_tflops"] = or_null(model->peak_tflops);
    line["verdict"]["model"] = Json::array();
    for (const Verdict& verdict : dump.device_work->breakdown->summary.of_kinds)
      line["verdict"]["model"].push_back(json_of(verdict));
  }
  line["tables"] = Json::object();
  for (const Table& table : dump.notes.tables) {
    if (!table.rows.empty()) line["tables"][table.key] = json_of(table, top);
  }
  return line;
}

}  // namespace ada::cli
