#include "pipeline/batch/conversion.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/io/file.hpp"
#include "core/text/hash.hpp"
#include "sinks/batch/frames.hpp"
#include "version.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;
using batch::Outcome;

// Empty unless it is a regular file.
std::string stamp_of(const fs::path& file) {
  struct stat status{};
  if (file == "-" || ::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return fmt::format("{} {} {} {}\n", fs::absolute(file).lexically_normal().native(), status.st_size,
                     status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::uint64_t stamp_of(const Input& input) {
  std::string stamps;
  for (const fs::path& file : input.files) {
    const std::string stamp = stamp_of(file);
    if (stamp.empty()) return 0;
    stamps += stamp;
  }
  for (const fs::path& file : input.companions) stamps += stamp_of(file);
  if (input.format->list_side_files != nullptr)
    input.format->list_side_files(input, [&](const fs::path& file) { stamps += stamp_of(file); });
  return hash_of(stamps);
}

// Its size, and a hash of samples of its bytes, which tells a file that a power cut has left with zeros.
// Nothing if it cannot be read.
std::optional<batch::RecordingFacts::Report> describe_report(const fs::path& folder,
                                                             const std::string& name) {
  constexpr std::uintmax_t sample_size = 4096;
  constexpr std::uintmax_t most_samples = 8;
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(folder / name, failure);
  if (failure) return std::nullopt;
  std::string bytes(std::min(size, sample_size * most_samples), '\0');
  const std::span<std::byte> samples = std::as_writable_bytes(std::span(bytes));
  try {
    const File file = File::open(folder / name);
    if (size == samples.size()) file.read_at(0, samples);
    for (std::uintmax_t i = 0; size > samples.size() && i < most_samples; ++i) {
      file.read_at((size - sample_size) * i / (most_samples - 1),
                   samples.subspan(i * sample_size, sample_size));
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return {{name, static_cast<std::int64_t>(size), hash_of(bytes)}};
}

// A task's name is its path below that folder.
std::string batch_folder_name(const Task& task) {
  std::error_code no_name_then;
  fs::path folder = (fs::absolute(task.input.path, no_name_then) / "").lexically_normal().parent_path();
  for ([[maybe_unused]] const fs::path& part : fs::path(task.name)) folder = folder.parent_path();
  return folder.filename();
}

Load load_of(const RecordingReport& report, const std::optional<RankWork>& work) {
  const Ranking& ranking = report.ranking;
  Load load{.dumps = 1,
            .spans = report.profile.spans,
            .wall = ranking.wall,
            .busy = ranking.device_time ? ranking.device_time->busy : ranking.busy,
            .waiting = ranking.waiting,
            .idle = ranking.device_time ? ranking.device_time->free : ranking.idle,
            .phases = ranking.phases};
  if (work && load.spans == 0) {
    const TimeSplit time = work->total();
    std::tie(load.wall, load.busy, load.idle) = std::tuple(time.span, time.computing, time.free);
  }
  for (const Problem& problem : report.recording.problems)
    load.problems = saturating_add(load.problems, problem.count);
  return load;
}

void store_recording(const RecordingReport& report, bool lists_reports, batch::RecordWriter& record) {
  const DeviceWork* work = report.recording.device_work.get();
  batch::RecordingFacts facts{.rank = report.input.rank_of(report.recording),
                              .is_about_device = report.recording.catalog->ranks_device || work != nullptr};
  if (work != nullptr) {
    facts.work = rank_work_of(*work, report.recording.notes.findings);
    facts.work->lost_records = report.recording.problems.lost_device_records();
  }
  facts.load = load_of(report, facts.work);
  for (const std::string& name : lists_reports ? report.files : std::vector<std::string>())
    facts.reports.push_back(
        describe_report(report.folder, name).value_or(batch::RecordingFacts::Report{name}));
  record.set_format(report.recording.format);
  record.add(facts, report.profile, work != nullptr ? own_kernels_of(*work) : Amounts(), report.folder);
  if (work != nullptr) for_each_batch(*work, [&](const CollectiveBatch& batch) { record.add(batch); });
}

// The earlier conversion, if its reports are complete and would come out the same.
std::optional<Conversion> find_current(const ConversionRequest& request, const batch::Head& now) {
  Conversion earlier{.was_current = true};
  bool is_complete = true;
  const auto is_whole = [&](const batch::RecordingFacts::Report& report) {
    return describe_report(request.task.folder, report.name) == report;
  };
  const auto check = [&](const batch::StoredRecording& recording) {
    earlier.has_problems = earlier.has_problems || recording.load.problems > 0;
    is_complete = is_complete && std::ranges::all_of(recording.reports, is_whole);
  };
  std::optional<batch::Head> head;
  try {
    head = batch::read_record(*request.state, now.id, {.on_recording = check});
  } catch (const batch::NewerVersionError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!head || !is_complete || now.stamp == 0 || head->stamp != now.stamp || head->options != now.options ||
      head->program != now.program)
    return std::nullopt;
  earlier.outcome = head->outcome;
  const bool is_final =
      head->outcome == Outcome::converted || (head->outcome == Outcome::no_dump && !request.task.is_named);
  return is_final ? std::optional(earlier) : std::nullopt;
}

Conversion write_reports(const ConversionRequest& request, std::uint64_t stamp, batch::RecordWriter* record) {
  const Input& input = request.task.input;
  ReportFolder folder(request.task.folder, input, request.options, stamp);
  const ReportRequest reports{.input = input,
                              .options = request.options,
                              .budget = request.budget,
                              .folder = folder,
                              .sketches = request.is_state_kept,
                              .on_progress = request.hooks.on_progress};
  Conversion conversion;
  const auto take = [&](Recording& recording, std::int64_t number) {
    const RecordingReport report = report_recording(recording, number, reports);
    conversion.has_problems = conversion.has_problems || !recording.problems.empty();
    if (record != nullptr) store_recording(report, request.is_state_kept, *record);
    request.on_report(report);
  };
  try {
    try {
      read_recordings(input, request.options, request.budget, take, request.hooks);
      if (record != nullptr) record->commit();
    } catch (const NoDumpError& error) {
      conversion.outcome = request.task.is_named ? Outcome::failed : Outcome::no_dump;
      conversion.error = error;
      if (stamp != 0) folder.reports.remove_outdated();
      conversion.warnings = folder.reports.take_warnings();
    }
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    return {.outcome = Outcome::failed, .has_problems = conversion.has_problems, .error = error};
  }
  return conversion;
}

void record_fault(batch::Store& state, batch::Head head, Conversion& conversion) {
  head.outcome = conversion.outcome;
  head.reason = conversion.error->what();
  try {
    batch::RecordWriter(state, head).commit();
  } catch (const Error& error) {
    if (std::exchange(conversion.outcome, Outcome::failed) != Outcome::failed) conversion.error = error;
  }
}

}  // namespace

Conversion convert(const ConversionRequest& request) {
  const Task& task = request.task;
  const std::uint64_t stamp = stamp_of(task.input);
  if (request.state == nullptr) return write_reports(request, stamp, nullptr);
  const FilterOptions& filter = request.options.filter;
  const batch::Head head{.id = task.id,
                         .options = request.options.signature(),
                         .format = std::string(task.input.format->name),
                         .stamp = stamp,
                         .program = ADA_PA_VERSION,
                         .path = display_name(task.input),
                         .filter = filter.text(),
                         .filter_hides_tasks = filter.selects_spans() || filter.side == Side::host,
                         .folder = batch_folder_name(task)};
  if (auto current = request.resume ? find_current(request, head) : std::nullopt) return *current;
  std::optional<batch::RecordWriter> record(std::in_place, *request.state, head);
  Conversion conversion = write_reports(request, stamp, &*record);
  record.reset();
  if (conversion.error) record_fault(*request.state, head, conversion);
  return conversion;
}

}  // namespace ada
