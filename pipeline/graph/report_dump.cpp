#include "pipeline/graph/report_dump.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/graph/read_dumps.hpp"

namespace ada {
namespace {

void warn_of_unsuited(const ReportRequest& request, std::span<const Reporter* const> chosen,
                      std::vector<std::string>& warnings) {
  for (const std::string& name : request.options.reporters) {
    if (name != "basic" && std::ranges::find(chosen, name, &Reporter::name) == chosen.end()) {
      warnings.push_back(fmt::format("the reporter {} is for another format, and writes nothing here", name));
    }
  }
}

}  // namespace

std::string title_of(const Input& input, const Dump& dump, std::int64_t number) {
  std::string title = display_name(input);
  if (dump.rank) title += fmt::format(", rank {}", *dump.rank);
  if (!dump.process.empty()) title += ", " + dump.process;
  if (format_named(dump.format).numbers_dumps || number > 0) title += fmt::format(", dump {}", number);
  return title;
}

DumpReport report_dump(Dump& dump, std::int64_t number, const ReportRequest& request) {
  const Input& input = request.input;
  DumpReport report{.input = input,
                    .dump = dump,
                    .number = number,
                    .title = title_of(input, dump, number),
                    .folder = request.folder};
  if (number == 0) report.warnings = input.warnings;
  const Filter filter = prepare(dump, request.options.filter);
  ReportFiles files(request.folder, dump.rank ? fmt::format("{}_rank{}", input.stem, *dump.rank) : input.stem,
                    number);
  const ReportContext context{
      dump,          request.options, filter, report.title, files, report.warnings, input.rank_of(dump),
      request.budget};

  const std::vector<const Reporter*> reporters =
      choose_reporters(format_named(dump.format), request.options.reporters);
  warn_of_unsuited(request, reporters, report.warnings);
  std::vector<std::unique_ptr<Sink>> sinks;
  AnalysisRequest analysis{.sketches = request.sketches, .on_progress = request.on_progress};
  for (const Reporter* reporter : reporters) {
    sinks.push_back(reporter->make(context));
    sinks.back()->stage = reporter->name;
    if (reporter->rows != Rows::none) analysis.row_sinks.push_back(sinks.back().get());
    if (Sink* sink = sinks.back()->timeline_sink()) analysis.timeline_sinks.push_back(sink);
    analysis.attributed_rows = analysis.attributed_rows || reporter->rows == Rows::attributed;
    analysis.sketches = analysis.sketches || reporter->needs_sketches;
  }

  report.profile = analyse(dump, filter, request.budget, analysis);
  report.ranking = rank_owners(report.profile, request.options.top);
  std::vector<Finding>& findings = report.ranking.findings;
  findings.insert(dump.device_work ? findings.begin() : findings.end(), dump.notes.findings.begin(),
                  dump.notes.findings.end());
  if (dump.notes.verdict) report.ranking.verdict = *dump.notes.verdict;
  report.warnings.insert(report.warnings.end(), dump.warnings.begin(), dump.warnings.end());
  for (const auto& sink : sinks) sink->finish(report.profile, report.ranking);
  files.commit();
  report.files = files.names();
  return report;
}

}  // namespace ada
