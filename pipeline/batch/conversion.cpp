#include "pipeline/batch/conversion.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "core/text/hash.hpp"
#include "sinks/batch/frames.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;
using batch::Outcome;

std::uint64_t stamp_of(const Input& input) {
  std::string facts;
  for (const fs::path& file : input.files) {
    struct stat status{};
    if (file == "-" || ::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
    facts += fmt::format("{} {} {} {}\n", fs::absolute(file).lexically_normal().native(), status.st_size,
                         status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return hash_of(facts);
}

std::optional<std::int64_t> size_of(const fs::path& path) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path, failure);
  return failure ? std::nullopt : std::optional(static_cast<std::int64_t>(size));
}

batch::DumpFacts facts_of(const DumpReport& report) {
  const Ranking& ranking = report.ranking;
  batch::DumpFacts facts{.rank = report.input.rank_of(report.dump),
                         .is_about_device = report.dump.catalog->ranks_device,
                         .load = {.dumps = 1,
                                  .spans = report.profile.spans,
                                  .wall = ranking.wall,
                                  .busy = ranking.busy,
                                  .waiting = ranking.waiting,
                                  .idle = ranking.idle,
                                  .phases = ranking.phases}};
  for (const Problem& problem : report.dump.problems)
    facts.load.problems = saturating_add(facts.load.problems, problem.count);
  for (const std::string& name : report.files)
    facts.reports.push_back({name, size_of(report.folder / name).value_or(0)});
  return facts;
}

// The earlier conversion, if its reports are complete and would come out the same.
std::optional<Conversion> find_current(const ConversionRequest& request, const batch::Head& now) {
  Conversion earlier{.was_current = true};
  bool is_complete = true;
  const auto is_there = [&](const batch::DumpFacts::Report& report) {
    return size_of(request.task.folder / report.name) == report.size;
  };
  std::optional<batch::Head> head;
  try {
    head = request.state->read_record(now.id, [&](const batch::StoredDump& dump) {
      earlier.has_problems = earlier.has_problems || dump.load.problems > 0;
      is_complete = is_complete && std::ranges::all_of(dump.reports, is_there);
    });
  } catch (const batch::NewerVersionError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!head || !is_complete || now.stamp == 0 || head->stamp != now.stamp || head->options != now.options)
    return std::nullopt;
  earlier.outcome = head->outcome;
  const bool is_final =
      head->outcome == Outcome::converted || (head->outcome == Outcome::no_dump && !request.task.is_named);
  return is_final ? std::optional(earlier) : std::nullopt;
}

Conversion write_reports(const ConversionRequest& request, batch::RecordWriter* record) {
  const Input& input = request.task.input;
  const ReportRequest reports{.input = input,
                              .options = request.options,
                              .budget = request.budget,
                              .folder = request.task.folder,
                              .sketches = record != nullptr,
                              .on_progress = request.hooks.on_progress};
  Conversion conversion;
  const auto take = [&](Dump& dump, std::int64_t number) {
    const DumpReport report = report_dump(dump, number, reports);
    conversion.has_problems = conversion.has_problems || !dump.problems.empty();
    if (record != nullptr) record->add(facts_of(report), report.profile);
    request.on_report(report);
  };
  try {
    read_dumps(input, request.options, request.budget, take, request.hooks);
    if (record != nullptr) record->commit();
  } catch (const NoDumpError& error) {
    conversion.outcome = request.task.is_named ? Outcome::failed : Outcome::no_dump;
    conversion.error = error;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    conversion.outcome = Outcome::failed;
    conversion.error = error;
  }
  return conversion;
}

void record_fault(const batch::Folder& state, batch::Head head, Conversion& conversion) {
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
  if (request.state == nullptr) return write_reports(request, nullptr);
  const Task& task = request.task;
  const batch::Head head{.id = task.id,
                         .options = request.options.signature(),
                         .format = std::string(task.input.format->name),
                         .stamp = stamp_of(task.input)};
  if (auto current = request.resume ? find_current(request, head) : std::nullopt) return *current;

  // Were this run killed, the old record would vouch for reports that are partly new.
  std::error_code reported_on_writing;
  fs::remove(request.state->record_path(task.id), reported_on_writing);
  std::optional<batch::RecordWriter> record(std::in_place, *request.state, head);
  Conversion conversion = write_reports(request, &*record);
  record.reset();
  if (conversion.error) record_fault(*request.state, head, conversion);
  return conversion;
}

}  // namespace ada
