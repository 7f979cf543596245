#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "sinks/batch/job_reports.hpp"
#include "sinks/html/html_page.hpp"

namespace ada {
namespace {

constexpr std::size_t ops_on_page = 200;
constexpr std::size_t changes_on_page = 50;

Json brief_json(const RankLoad& rank) {
  return {{"rank", rank.rank}, {"inputs", rank.inputs}, {"busy_us", to_micros(rank.busy)}};
}

Json straggler_json(const Job& job, std::size_t top) {
  if (!job.has_straggler()) return nullptr;
  const auto changes = std::span(job.difference.changes).first(std::min(top, job.difference.changes.size()));
  const std::optional<double> excess = job.excess(job.ranks[job.busiest]);
  Json straggler = brief_json(job.ranks[job.busiest]);
  straggler["above_median"] = excess ? Json(*excess) : Json();
  straggler["changes"] = json_of(Comparison{.changes = {changes.begin(), changes.end()}})["changes"];
  return straggler;
}

Json missing_json(const Job& job) {
  Json inputs = Json::array();
  for (const auto& [name, shard, reason] : job.missing) {
    inputs.push_back({{"input", shard ? Json(name) : Json()},
                      {"shard", shard ? Json(*shard) : Json()},
                      {"reason", reason}});
  }
  return inputs;
}

// Rows, not objects, and only the phases that took time: there may be thousands of ranks.
void add_ranks(const Job& job, Json& data) {
  const Load all = job.total();
  Json& phases = data["phases"] = Json::array();
  for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
    if (all.phases[phase] > 0) phases.push_back(phase_names[phase]);
  }
  Json& rows = data["rank_rows"] = Json::array();
  for (const RankLoad& rank : job.ranks) {
    Json& row =
        rows.emplace_back(Json::array({rank.rank, rank.inputs, rank.dumps, rank.problems,
                                       to_micros(rank.wall), to_micros(rank.busy), to_micros(rank.idle)}));
    for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
      if (all.phases[phase] > 0) row.push_back(to_micros(rank.phases[phase]));
    }
  }
}

Json ops_json(const Job& job) {
  Json rows = Json::array();
  for (const JobOp* op : by_self_time(job.ops)) {
    if (rows.size() == ops_on_page) break;
    const auto& [key, entry] = *op;
    const auto percentile = [&entry](int percent) {
      return to_micros(entry.sketch.percentile(percent, entry.min, entry.max));
    };
    rows.push_back({{"op", key.first},
                    {"event", key.second},
                    {"phase", name_of(entry.phase)},
                    {"count", entry.count},
                    {"self_us", to_micros(entry.self)},
                    {"p50_us", percentile(50)},
                    {"p99_us", percentile(99)},
                    {"max_us", to_micros(entry.max)}});
  }
  return rows;
}

}  // namespace

Json job_json(const Job& job, std::size_t top) {
  const Load all = job.total();
  return {{"format", job.format},
          {"side", job.is_about_device ? "device" : "host"},
          {"ranks", job.ranks.size()},
          {"dumps", all.dumps},
          {"spans", all.spans},
          {"problems", all.problems},
          {"median", brief_json(job.ranks[job.median])},
          {"busiest", brief_json(job.ranks[job.busiest])},
          {"straggler", straggler_json(job, top)},
          {"missing_shards", job.missing_shards},
          {"missing_inputs", missing_json(job)},
          {"skipped", job.skipped},
          {"warnings", job.warnings}};
}

std::string job_page(const Job& job) {
  Json data = job_json(job, changes_on_page);
  add_ranks(job, data);
  data["op_count"] = job.ops.entries().size();
  data["ops"] = ops_json(job);
  return html_page("Job report", data, {"job.css", "job_heat_map.js", "job.js"});
}

}  // namespace ada
