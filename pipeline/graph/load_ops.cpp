#include "pipeline/graph/load_ops.hpp"

#include <fmt/core.h>

#include <map>

#include "core/text/text.hpp"
#include "grammars/common/ops_csv.hpp"
#include "pipeline/discovery/paths.hpp"
#include "pipeline/graph/read_dumps.hpp"
#include "pipeline/graph/report_dump.hpp"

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

OpTable read_ops_report(const fs::path& path, const OpsRequest& request) {
  const FilterOptions& filter = request.options.filter;
  if (filter != FilterOptions{.op = filter.op, .event = filter.event}) {
    throw UsageError(
        fmt::format("--from, --to and --min-duration need spans, and {} has only totals", path.string()),
        "Compare the logs themselves.");
  }
  const NamePattern ops(filter.op);
  const NamePattern events(filter.event);
  OpTable table;
  ops_csv::parse(read_whole_file(path, std::size_t{1} << 30), [&](const ops_csv::Row& row) {
    if (!ops.matches(row.op) || !events.matches(row.event)) return;
    OpTable::Entry entry{.phase = row.phase, .may_warm_up = true};
    entry.count = row.count;
    entry.self = row.self;
    entry.first_self = row.first_self;
    for (const Format* format : formats()) {
      if (format->amend_reported_op != nullptr) format->amend_reported_op(row.event, entry);
    }
    table.add({valid_utf8(row.op), valid_utf8(row.event)}, entry);
  });
  if (request.skips_first) table.skip_first_calls();
  return table;
}

void add_input(const Input& input, const OpsRequest& request, OpTable& sum) {
  std::map<std::optional<int>, OpTable> by_rank;
  const auto add_dump = [&](Dump& dump, std::int64_t number) {
    request.on_problems(title_of(input, dump, number), dump.problems);
    const Filter filter = prepare(dump, request.options.filter);
    // Over all dumps of a log, an op's first call is in the first dump that has it.
    if (!request.options.dump && number > 0) dump.holds_first_calls = true;
    OpTable& table = request.skips_first ? by_rank[dump.rank] : sum;
    table.add(analyse(dump, filter, request.budget, {.on_progress = request.on_progress}));
  };
  read_dumps(input, request.options, request.budget, add_dump, {.on_progress = request.on_progress});
  for (auto& [rank, table] : by_rank) {
    table.skip_first_calls();
    sum.add(table);
  }
}

}  // namespace

OpTable load_ops(const fs::path& path, const OpsRequest& request) {
  const std::vector<Input> inputs = find_inputs(path);
  if (inputs.empty()) {
    throw Error(fmt::format("no capture found in the folder {}", path.string()),
                "Name a log or an ops report in it.");
  }
  try {
    if (inputs.front().is_guess && is_ops_report(path)) return read_ops_report(path, request);
  } catch (const ContentError& error) {
    throw located(error, path);
  }
  OpTable sum;
  for (const Input& input : inputs) add_input(input, request, sum);
  return sum;
}

}  // namespace ada
