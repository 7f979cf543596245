#include "cli/commands/report_printer.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <utility>

#include "cli/terminal/layout.hpp"
#include "cli/terminal/terminal.hpp"
#include "cli/views/report_view.hpp"
#include "core/text/text.hpp"
#include "sinks/tables/json_values.hpp"
#include "stages/breakdown/breakdown.hpp"
#include "stages/model/device_work.hpp"
#include "stages/structure/structure.hpp"

namespace ada::cli {
namespace {

std::string brief_text(const RecordingReport& report) {
  const Ranking& ranking = report.ranking;
  std::string line = fmt::format(
      "{}  busy {}", left_aligned(printable(report.title), 36),
      right_aligned(duration_text(ranking.device_time ? ranking.device_time->busy : ranking.busy), 9));
  if (!ranking.owners.empty()) {
    const OwnerTime& top = ranking.owners.front();
    line += fmt::format("  {} {}", right_aligned(percent_text(fraction(top.self, ranking.self)), 5),
                        shortened(printable(spoken_name(top.name)), 20));
  }
  return line + '\n';
}

std::string json_line(const RecordingReport& report, const ConvertSettings& settings) {
  const Recording& recording = report.recording;
  Json line{{"input", report.input.path.string()},
            {"rank", value_or_null(report.input.rank_of(recording))},
            {"dump", report.number},
            {"declared", value_or_null(recording.declared)},
            {"records", recording.records},
            {"spans", report.profile.spans},
            {"problems", json_of(recording.problems)},
            {"files", report.files},
            {"format", recording.format},
            {"filtered_out", report.profile.filtered_out},
            {"ranking", json_of(report.ranking)},
            {"verdict", json_of(report.ranking.verdict)}};
  if (!recording.process.empty()) line["process"] = recording.process;
  if (const structure::Structure* model =
          recording.device_work ? recording.device_work->structure.get() : nullptr) {
    line["structure"] = {{"iterations", model->iterations->size()},
                         {"partial", model->partial},
                         {"basis", name_of(model->basis)},
                         {"layers", value_or_null(model->layers)}};
    line["peak_tflops"] = value_or_null(model->peak_tflops);
    line["verdict"]["model"] = Json::array();
    for (const Verdict& verdict : recording.device_work->breakdown->summary.of_kinds)
      line["verdict"]["model"].push_back(json_of(verdict));
  }
  line["tables"] = Json::object();
  for (const Table& table : recording.notes.tables) {
    if (!table.rows.empty()) line["tables"][table.key] = json_of(table, settings.options.top);
  }
  if (settings.output && report.folder != *settings.output) {
    const std::filesystem::path subfolder = report.folder.lexically_relative(*settings.output);
    for (Json& file : line["files"]) file = (subfolder / file.get<std::string>()).string();
  }
  return json_text(line) + '\n';
}

}  // namespace

ReportPrinter::Message ReportPrinter::describe(const RecordingReport& report) const {
  Message message{.title = report.title,
                  .problems = report.recording.problems,
                  .warnings = report.warnings,
                  .is_of_capture = report.recording.device_work != nullptr};
  if (settings_.json) message.text = json_line(report, settings_);
  if (is_for_people()) message.text = is_brief_ ? brief_text(report) : report_text(report, settings_.options);
  return message;
}

void ReportPrinter::show(const Message& message) {
  warn_of_problems(message.title, message.problems);
  for (const std::string& warning : message.warnings)
    print_warning(fmt::format("{}: {}", message.title, warning));
  if (settings_.json) print((std::exchange(is_within_line_, false) ? "\n" : "") + message.text);
  if (!is_for_people()) return;
  if (holds_captures_ && message.is_of_capture) {
    held_.push_back(message.text);
  } else {
    show_text(message.text);
  }
}

void ReportPrinter::show_held() {
  for (const std::string& text : std::exchange(held_, {})) show_text(text);
}

void ReportPrinter::show_text(const std::string& text) {
  const std::string paragraph = (std::exchange(has_printed_, true) && !is_brief_ ? "\n" : "") + text;
  if (settings_.tee) {  // standard output is the program's
    print_aside(paragraph);
  } else {
    print(paragraph);
  }
}

std::function<void(std::string_view)> ReportPrinter::text_passer() {
  if (!settings_.tee) return {};
  return [this](std::string_view text) {
    is_within_line_ = !text.ends_with('\n');
    print(text);
  };
}

}  // namespace ada::cli
