#include "pipeline/graph/report_recording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/hash.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "version.hpp"

namespace ada {
namespace {

void warn_of_other_formats(const ReportRequest& request, std::span<const Reporter* const> chosen,
                           std::vector<std::string>& warnings) {
  for (const std::string& name : request.options.reporters) {
    if (name != "basic" && name != "none" &&
        std::ranges::find(chosen, name, &Reporter::name) == chosen.end()) {
      warnings.push_back(fmt::format("the reporter {} is for another format, and writes nothing here", name));
    }
  }
}

ReportOrigin origin_of(const Input& input, ReportOptions options, std::uint64_t stamp) {
  ReportOrigin origin{.only_dump = options.dump, .files = input.files};
  std::error_code reported_on_reading;
  if (input.path != "-")
    origin.input =
        hash_of(std::filesystem::absolute(input.path, reported_on_reading).lexically_normal().native());
  // These choose which reports are written, or in what form. Reports from other choices are still true.
  options.reporters.clear();
  options.dump.reset();
  options.compression = Compression::none;
  options.trace_as_array = options.absolute_time = false;
  if (stamp != 0)
    origin.version = hash_of(fmt::format("{} {} {}", ADA_PA_VERSION, stamp, options.signature()));
  return origin;
}

}  // namespace

ReportFolder::ReportFolder(const std::filesystem::path& path, const Input& input,
                           const ReportOptions& options, std::uint64_t stamp)
    : reports(path, input.stem, origin_of(input, options, stamp)),
      device_tables(path, Receipt::device_tables, origin_of(input, options, stamp)) {}

std::string title_of(const Input& input, const Recording& recording, std::int64_t number) {
  std::string title = display_name(input);
  if (recording.rank) title += fmt::format(", rank {}", *recording.rank);
  if (!recording.process.empty()) title += ", " + recording.process;
  if (format_named(recording.format).numbers_dumps || number > 0) title += fmt::format(", dump {}", number);
  return title;
}

RecordingReport report_recording(Recording& recording, std::int64_t number, const ReportRequest& request) {
  const Input& input = request.input;
  RecordingReport report{.input = input,
                         .recording = recording,
                         .number = number,
                         .title = title_of(input, recording, number),
                         .folder = request.folder.reports.folder()};
  if (number == 0) report.warnings = input.warnings;
  const Filter filter = prepare(recording, request.options.filter);
  const Format& format = format_named(recording.format);
  std::error_code means_no;
  ReportFiles files(
      request.folder.reports,
      {.format = format.name,
       .stem = input.stem,
       .rank = recording.rank,
       .dump = number,
       .device_tables = format.has_fixed_report_names ? &request.folder.device_tables : nullptr,
       .is_in_own_folder = std::filesystem::equivalent(report.folder, input.default_output, means_no)});
  const ReportContext context{recording,       request.options,          filter,        report.title, files,
                              report.warnings, input.rank_of(recording), request.budget};

  const std::vector<const Reporter*> reporters = choose_reporters(format, request.options.reporters);
  warn_of_other_formats(request, reporters, report.warnings);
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

  report.profile = analyse(recording, filter, request.budget, analysis);
  report.ranking = rank_owners(report.profile, request.options.top);
  std::vector<Finding>& findings = report.ranking.findings;
  findings.insert(recording.device_work ? findings.begin() : findings.end(), recording.notes.findings.begin(),
                  recording.notes.findings.end());
  if (recording.notes.verdict) report.ranking.verdict = *recording.notes.verdict;
  report.warnings.insert(report.warnings.end(), recording.warnings.begin(), recording.warnings.end());
  for (const auto& sink : sinks) sink->finish(report.profile, report.ranking);
  files.commit();
  report.files = files.names();
  for (Receipt* receipt : {&request.folder.reports, &request.folder.device_tables})
    std::ranges::move(receipt->take_warnings(), std::back_inserter(report.warnings));
  return report;
}

}  // namespace ada
