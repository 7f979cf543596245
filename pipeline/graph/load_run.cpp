#include "pipeline/graph/load_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "core/text/text.hpp"
#include "grammars/common/ops_csv.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/discovery/plan.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "pipeline/graph/report_recording.hpp"
#include "stages/job/path_ranks.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

bool is_ops_report(const fs::path& path) {
  std::error_code reported_on_reading;
  if (!fs::is_regular_file(path, reported_on_reading)) return false;
  if (path.extension() == ".csv") return true;
  const std::string start = beginning_of(path);
  return start.find('\0') == std::string::npos && ops_csv::has_header(start);
}

Run read_ops_report(const fs::path& path, const RunRequest& request) {
  const FilterOptions& filter = request.options.filter;
  if (filter != FilterOptions{.op = filter.op, .event = filter.event}) {
    throw UsageError(
        fmt::format("filters other than --op and --event need spans, and {} has only totals", path.string()),
        "Compare the logs themselves.");
  }
  const NamePattern ops(filter.op);
  const NamePattern events(filter.event);
  Run run{.inputs = 1};
  ops_csv::parse(read_whole_file(path, std::size_t{1} << 30), [&](const ops_csv::Row& row) {
    const bool is_kept = ops.matches(row.op) && events.matches(row.event);
    ++(is_kept ? run.spans : run.filtered_out);
    OpTable::Entry entry{.phase = row.phase, .may_warm_up = true};
    entry.count = row.count;
    entry.self = row.self;
    entry.first_self = row.first_self;
    for (const Format* format : formats()) {
      if (format->amend_reported_op != nullptr) format->amend_reported_op(row.event, entry);
    }
    run.is_about_device =
        run.is_about_device ||
        (entry.is_ranked && (row.phase == Phase::compute || row.phase == Phase::communication));
    if (is_kept) run.ops.add({valid_utf8(row.op), valid_utf8(row.event)}, entry);
  });
  // The report does not say whether a device's calls were alike, or whether the program ran before them.
  if (request.skips_first && !run.is_about_device) run.ops.skip_first_calls();
  return run;
}

// `rank` is for a capture that does not state its own.
void add_input(const Input& input, const RunRequest& request, Run& run, IterationTimes& times,
               std::optional<std::int64_t> rank = {}) {
  std::map<std::optional<int>, OpTable> by_rank;
  const auto add_recording = [&](Recording& recording, std::int64_t number) {
    const Filter filter = prepare(recording, request.options.filter);
    // Over all dumps of a log, an op's first call is in the first dump that has it.
    if (!request.options.dump && number > 0) recording.holds_first_calls = true;
    const Profile profile = analyse(recording, filter, request.budget, {.on_progress = request.on_progress});
    (request.skips_first ? by_rank[recording.rank] : run.ops).add(profile);

    const std::string title = title_of(input, recording, number);
    request.on_problems(title, recording.problems);
    for (const std::string& warning : recording.warnings)
      request.on_warning(fmt::format("{}: {}", title, warning));
    run.format = recording.format;
    run.is_about_device = recording.catalog->ranks_device || recording.device_work;
    ++run.dumps;
    run.spans += profile.spans;
    run.filtered_out += profile.filtered_out;
    run.lost_device_records = run.lost_device_records || recording.problems.lost_device_records();
    run.is_cut = run.is_cut || recording.is_cut;
    if (!recording.device_work) return;
    if (const std::optional<int> stated = input.rank_of(recording)) rank = *stated;
    run.add(rank, *recording.device_work, times);
  };
  read_recordings(input, request.options, request.budget, add_recording,
                  {.on_progress = request.on_progress});
  ++run.inputs;
  for (auto& [label, table] : by_rank) {
    table.skip_first_calls();
    run.ops.add(table);
  }
}

// A job's folder holds its own output beside its captures, so logs count only where there is nothing else.
Run read_logs_in(const fs::path& folder, const RunRequest& request, IterationTimes& times) {
  const Plan plan = make_plan(std::vector{folder.string()}, std::nullopt);
  if (!plan.failures.empty()) throw Error(plan.failures.front());
  Run run;
  for (const Task& task : plan.tasks) {
    try {
      add_input(task.input, request, run, times);
    } catch (const NoDumpError&) {
      if (task.is_named) throw;
    }
  }
  if (run.inputs == 0) throw no_dump_error(folder.string());
  return run;
}

// One that states no rank has the number in its path, as in a batch.
Run read_captures(const std::vector<Input>& inputs, const fs::path& folder, const RunRequest& request,
                  IterationTimes& times) {
  std::vector<std::string> paths;
  for (const Input& input : inputs) {
    if (!input.rank) paths.push_back(input.path.lexically_relative(folder));
  }
  const auto ranks = inputs.size() > 1 && !paths.empty() ? ranks_in_paths(paths) : std::nullopt;
  Run run;
  for (std::size_t i = 0; const Input& input : inputs)
    add_input(input, request, run, times, ranks && !input.rank ? std::optional((*ranks)[i++]) : std::nullopt);
  const auto unknown = std::ranges::count_if(run.ranks, [](const Run::Rank& rank) { return !rank.number; });
  if (run.ranks.size() > 1 && unknown > 0) {
    request.on_warning(
        fmt::format("{}: neither their files nor their paths give the ranks of {}, so those are "
                    "left out of the differences by rank",
                    folder.string(), counted(unknown, "capture")));
  }
  return run;
}

}  // namespace

Run load_run(const fs::path& path, const RunRequest& request) {
  const std::vector<Input> inputs = find_inputs(path);
  try {
    if (!inputs.empty() && inputs.front().is_guess && is_ops_report(path))
      return read_ops_report(path, request);
  } catch (const ContentError& error) {
    throw located(error, path);
  }
  IterationTimes times(request.budget);
  Run run = inputs.empty() ? read_logs_in(path, request, times) : read_captures(inputs, path, request, times);
  run.spreads = std::move(times).finish();
  return run;
}

}  // namespace ada
