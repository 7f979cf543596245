#include "sinks/tables/json_views.hpp"

#include <nlohmann/json.hpp>

#include <ranges>

namespace ada {
namespace {

Json json_of(const Table::Cell& cell, Table::Unit unit) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* real = std::get_if<double>(&cell))
    return unit == Table::Unit::time ? *real / microsecond : *real;
  const auto* integer = std::get_if<std::int64_t>(&cell);
  if (integer == nullptr) return nullptr;
  return unit == Table::Unit::time ? Json(to_micros(*integer)) : Json(*integer);
}

Json json_of(const Amount& side) { return {{"count", side.count}, {"self_us", to_micros(side.time)}}; }

}  // namespace

std::string json_text(const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); }

Json json_of(const PhaseTimes& phases) {
  Json object = Json::object();
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (phases[i] != 0) object[std::string(phase_names[i])] = to_micros(phases[i]);
  }
  return object;
}

Json json_of(const Problems& problems) {
  Json object = Json::object();
  for (const Problem& problem : problems) object[std::string(problem.kind->key)] = problem.count;
  return object;
}

Json json_of(const std::vector<Finding>& findings) {
  Json array = Json::array();
  for (const auto& [key, text, figure, action, claim] : findings) {
    array.push_back({{"kind", key},
                     {"text", text},
                     {"figure", figure},
                     {"action", action.empty() ? Json() : Json(action)},
                     {"cost_us", claim ? Json(to_micros(claim->cost)) : Json()},
                     {"saving_us", claim ? Json(to_micros(claim->saving)) : Json()}});
  }
  return array;
}

Json json_of(const Table& table, std::size_t top) {
  Json array = Json::array();
  for (const auto& row : std::span(table.rows).first(std::min(top, table.rows.size()))) {
    Json& object = array.emplace_back(Json::object());
    for (std::size_t i = 0; i < row.size(); ++i)
      if (!table.columns[i].key.empty())
        object[table.columns[i].key] = json_of(row[i], table.columns[i].unit);
  }
  return array;
}

Json json_of(const Verdict& verdict) {
  Json lines = Json::array();
  for (const auto& [time, text, is_detail] : verdict.lines)
    lines.push_back({{"time_us", to_micros(time)}, {"text", text}, {"is_detail", is_detail}});
  return {{"text", verdict.headline}, {"lines", std::move(lines)}};
}

Json json_of(const Ranking& ranking) {
  Json owners = Json::array();
  for (const OwnerTime& owner : ranking.owners) {
    owners.push_back({{"op", owner.name},
                      {"self_us", to_micros(owner.self)},
                      {"share", fraction(owner.self, ranking.self)},
                      {"spans", owner.spans},
                      {"phases_us", json_of(owner.phases)}});
  }
  return {
      {"wall_us", to_micros(ranking.wall)},
      {"busy_us", to_micros(ranking.busy)},
      {"device_busy_us", ranking.device_time ? Json(to_micros(ranking.device_time->busy)) : Json()},
      {"device_free_us",
       ranking.device_time && !ranking.unselected_self ? Json(to_micros(ranking.device_time->free)) : Json()},
      {"selected_share",
       ranking.unselected_self ? Json(fraction(ranking.self, *ranking.unselected_self)) : Json()},
      {"waiting_us", to_micros(ranking.waiting)},
      {"idle_us", to_micros(ranking.idle)},
      {"other_side_us", to_micros(ranking.other_side)},
      {"tracks", ranking.tracks},
      {"phases_us", json_of(ranking.phases)},
      {"owner_count", ranking.all_owners},
      {"owners", std::move(owners)},
      {"findings", json_of(ranking.findings)}};
}

Json json_of(std::span<const OpChange> op_changes) {
  Json changes = Json::array();
  for (const OpChange& change : op_changes) {
    changes.push_back({{"op", change.name},
                       {"event", change.detail},
                       {"phase", name_of(change.phase)},
                       {"cause", change.cause()},
                       {"change_us", to_micros(change.delta())},
                       {"from_count_us", to_micros(change.from_count())},
                       {"from_speed_us", to_micros(change.from_speed())},
                       {"before", json_of(change.before)},
                       {"after", json_of(change.after)}});
  }
  return changes;
}

}  // namespace ada
