#include <nlohmann/json.hpp>

#include <algorithm>
#include <span>

#include "sinks/batch/job_reports.hpp"
#include "sinks/html/html_notes.hpp"
#include "stages/job/verdict/job_tables.hpp"
#include "stages/job/verdict/job_verdict.hpp"

namespace ada {
namespace {

constexpr std::size_t ops_on_page = 200;
constexpr std::size_t changes_on_page = 50;
constexpr std::size_t links_on_page = 20'000;
constexpr std::size_t waits_listed = 1000;

Json brief_json(const RankLoad& rank) {
  return {{"rank", rank.rank}, {"inputs", rank.inputs}, {"busy_us", to_micros(rank.busy)}};
}

Json split_json(const TimeSplit& time) {
  return {{"span_us", to_micros(time.span)},
          {"computing_us", to_micros(time.computing)},
          {"communication_us", to_micros(time.communication)},
          {"free_us", to_micros(time.free)},
          {"exchange_us", to_micros(time.exchange)},
          {"stall_us", to_micros(time.stall)}};
}

Json straggler_json(const Job& job, std::size_t top) {
  const std::optional<std::size_t> index = job.straggler();
  if (!index) return nullptr;
  const auto changes = std::span(job.difference.changes).first(std::min(top, job.difference.changes.size()));
  const std::optional<double> excess = job.excess(job.ranks[*index]);
  Json straggler = brief_json(job.ranks[*index]);
  straggler["above_median"] = excess ? Json(*excess) : Json();
  straggler["changes"] = json_of(changes);
  straggler["late_us"] = nullptr;
  straggler["compared_with"] = job.ranks[job.reference()].rank;
  straggler["diagnosis"] = job.late_rank ? Json(name_of(job.diagnosis.fault)) : Json();
  if (!job.lateness || !job.late_rank) return straggler;

  const Straggler& late = *job.late_rank;
  straggler["late_us"] = to_micros(job.lateness->ranks[*index].late);
  straggler["own_lateness_us"] = to_micros(late.own_lateness);
  straggler["delay_us"] = to_micros(late.delay);
  straggler["nearly_as_late"] = Json::array();
  for (const std::size_t other : late.nearly_as_late)
    straggler["nearly_as_late"].push_back(job.ranks[other].rank);
  straggler["cause"] = late.cause_name();
  straggler["time"] = split_json(late.time);
  straggler["compared_time"] = split_json(late.reference_time);
  straggler["explained_by"] = job.ranks[late.example].rank;
  for (const Table& table : straggler_tables(job)) straggler[table.key] = json_of(table, top);
  return straggler;
}

Json optional_text_json(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json optional_micros_json(std::optional<Nanos> time) { return time ? Json(to_micros(*time)) : Json(); }

Json verdict_json(const JobVerdict& verdict) {
  return {{"text", verdict.text},
          {"kind", verdict.kind},
          {"remarks", verdict.remarks},
          {"diagnosis", verdict.diagnosis ? Json(name_of(*verdict.diagnosis)) : Json()},
          {"culprit", optional_text_json(verdict.culprit)},
          {"ranks", verdict.ranks},
          {"reason", optional_text_json(verdict.reason)},
          {"cost_us", optional_micros_json(verdict.cost)},
          {"saving_us", optional_micros_json(verdict.saving)}};
}

Json job_findings_json(const JobVerdict& verdict) {
  Json list = Json::array();
  for (const JobFinding& finding : verdict.findings) {
    list.push_back({{"kind", finding.key},
                    {"text", finding.text},
                    {"action", finding.action},
                    {"cost_us", to_micros(finding.cost)},
                    {"saving_us", to_micros(finding.saving)},
                    {"ranks", finding.ranks}});
  }
  return list;
}

Json stages_json(const Job& job) {
  if (!job.lateness) return Json::array();
  const std::vector<Lateness::Stage> stages = job.lateness->stages();
  Json list = json_of(stages_table(*job.lateness), stages.size());
  for (std::size_t i = 0; i < stages.size(); ++i)
    list[i]["ranks"] = job.lateness->numbers_of(stages[i].ranks);
  return list;
}

Json waited_for_json(const Job& job, std::size_t most) {
  Json list = Json::array();
  if (!job.lateness) return list;
  for (const Lateness::Awaited& one : job.lateness->waited_for) {
    if (list.size() == most) break;
    list.push_back({{"rank", one.member.rank},
                    {"group", job.lateness->groups[one.group].id},
                    {"wait_us", to_micros(one.wait)},
                    {"captured", one.is_captured},
                    {"rank_is_in_group", !one.member.is_global}});
  }
  return list;
}

void add_lateness(const Job& whole, const Lateness& job, std::size_t top, Json& data) {
  data["collectives"] = job.collectives;
  data["unmatched"] = job.unmatched;
  data["world_size"] = job.world_size ? Json(*job.world_size) : Json();
  data["uncaptured_ranks"] = whole.uncaptured_ranks();
  for (const Table& table : {late_ranks_table(job, whole.delays), late_in_groups_table(job),
                             late_in_steps_table(job), links_table(job)})
    data[table.key] = json_of(table, top);
}

// For each rank, and each of its steps: null, or computing, exchanges, transfer, waiting, idle, stalls and
// late.
Json step_rows_json(const Lateness& job) {
  Json rows = Json::array();
  for (const Lateness::Rank& rank : job.ranks) {
    Json& row = rows.emplace_back(Json::array());
    for (const Lateness::Step& step : rank.steps) {
      Json& cell = row.emplace_back();
      if (!step.is_captured) continue;
      for (const Nanos time : {step.own_computing(), step.computing - step.own_computing(), step.transfer(),
                               step.waiting(), step.idle(), step.free - step.idle(), step.delay.late})
        cell.push_back(to_micros(time));
    }
  }
  return rows;
}

// From, to, transport, bytes, time, the usual bandwidth, and whether it is slow. The slow ones come first.
Json link_rows_json(const Lateness& job) {
  Json rows = Json::array();
  for (const RankLink& link : job.links) {
    if (rows.size() == links_on_page) break;
    if (!link.from.is_global || !link.to.is_global) continue;
    rows.push_back({link.from.rank, link.to.rank, link.transport, link.bytes, to_micros(link.time),
                    link.usual ? Json(*link.usual) : Json(), link.is_slow()});
  }
  return rows;
}

Json missing_json(const Job& job) {
  Json inputs = Json::array();
  for (const auto& [name, shard, reason] : job.batch.missing) {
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
  Json rows = Json::array();
  std::vector<std::int64_t> without_spans;
  for (const RankLoad& rank : job.ranks) {
    if (rank.spans == 0) without_spans.push_back(rank.rank);
    Json& row = rows.emplace_back(
        Json::array({rank.rank, rank.inputs, rank.path, rank.page, rank.dumps, rank.problems,
                     to_micros(rank.wall), to_micros(rank.busy), to_micros(rank.idle)}));
    for (std::size_t phase = 0; phase < phase_names.size(); ++phase) {
      if (all.phases[phase] > 0) row.push_back(to_micros(rank.phases[phase]));
    }
  }
  data["rank_rows"] = std::move(rows);
  data["ranks_without_ops"] = without_spans.empty() ? Json() : Json(ranks_text(without_spans));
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
  const JobVerdict verdict = verdict_of(job);
  Json data{{"name", job.name},
            {"format", job.format},
            {"side", job.is_about_device ? "device" : "host"},
            {"ranks", job.ranks.size()},
            {"dumps", all.dumps},
            {"spans", all.spans},
            {"problems", all.problems},
            {"filter", optional_text_json(job.filter)},
            {"verdict", verdict_json(verdict)},
            {"findings", job_findings_json(verdict)},
            {"stalls", job.lateness ? json_of(stalls_table(*job.lateness), OwnStall::most) : Json::array()},
            {"median", brief_json(job.ranks[job.median])},
            {"busiest", brief_json(job.ranks[job.busiest])},
            {"straggler", straggler_json(job, top)},
            {"stages", stages_json(job)},
            {"waited_for", waited_for_json(job, std::max(top, waits_listed))},
            {"missing_shards", job.batch.missing_shards},
            {"missing_inputs", missing_json(job)},
            {"skipped", job.batch.skipped},
            {"warnings", job.warnings}};
  if (job.lateness) add_lateness(job, *job.lateness, top, data);
  return data;
}

Json job_outline_json(const Job& job, std::size_t top) {
  Json ranks = Json::array();
  for (const RankLoad& rank : job.ranks) {
    if (job.type != JobType::run) ranks.push_back(rank.rank);
  }
  return {{"name", job.name},
          {"kind", job_type_names[static_cast<std::size_t>(job.type)]},
          {"ranks", ranks},
          {"wall_us", to_micros(job.median_wall())},
          {"verdict", verdict_json(verdict_of(job))},
          {"straggler", straggler_json(job, top)},
          {"stages", stages_json(job)}};
}

Json job_page_json(const Job& job) {
  Json data = job_json(job, changes_on_page);
  add_ranks(job, data);
  data["op_count"] = job.ops.entries().size();
  data["ops"] = ops_json(job);
  std::vector<Table> tables = straggler_tables(job);
  if (job.lateness && job.is_judged_by_lateness()) {
    const Lateness& lateness = *job.lateness;
    data["late_ranks"] = json_of(late_ranks_table(lateness, job.delays), job.ranks.size());
    data["steps"] = lateness.steps;
    data["step_rows"] = step_rows_json(lateness);
    data["link_count"] = lateness.links.size();
    data["link_rows"] = link_rows_json(lateness);
    tables.insert(tables.end(),
                  {waited_for_table(lateness), late_in_groups_table(lateness), late_in_steps_table(lateness),
                   stalls_table(lateness), breakdown_table(lateness, job.delays, true)});
  }
  data["tables"] = page_json(tables);
  return data;
}

}  // namespace ada
