#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text/text.hpp"
#include "sinks/html/html_notes.hpp"
#include "sinks/html/html_sections.hpp"
#include "stages/overview/overview.hpp"

namespace ada {
namespace {

constexpr std::size_t most_call_rows = 2000;
constexpr std::size_t most_rows_with_owners = 3000;
constexpr std::size_t most_event_rows = 100;
constexpr std::size_t calls_room = 2'800'000;  // enough for the most rows with the longest names

struct FoldedRows {
  std::int64_t rows = 0;
  Nanos self = 0;

  void add(const OpTotals& calls) {
    ++rows;
    self += calls.self;
  }
  [[nodiscard]] Json json() const { return {{"rows", rows}, {"self_us", to_micros(self)}}; }
};

Table calls_table(bool names_ops) {
  using enum Table::Unit;
  return {.key = "calls",
          .columns = {{"op", names_ops ? "op" : "", text},
                      {"event", "event", text},
                      {"self_us", "self", time},
                      {"share", "share", share},
                      {"count", "calls", count},
                      {"total_us", "total", time},
                      {"first_us", "first", time},
                      {"steady_us", "steady", time},
                      {"p50_us", "p50", time},
                      {"p99_us", "p99", time},
                      {"max_us", "max", time},
                      {"phase", "phase", text}}};
}

Table::Cells call_cells(const Profile& profile, std::size_t place, Nanos ranked_self) {
  const Catalog& catalog = *profile.catalog;
  const OpTotals& calls = profile.ops[place];
  return {spoken_name(abridged(catalog.ops[calls.owner])),
          spoken_name(abridged(catalog.events()[calls.event])),
          calls.self,
          is_ranked(catalog, calls.event) ? Table::Cell(fraction(calls.self, ranked_self)) : Table::Cell(),
          calls.count,
          calls.total,
          calls.first,
          calls.count > 1 ? Table::Cell(fraction(calls.total - calls.first, calls.count - 1)) : Table::Cell(),
          profile.sketches[place].percentile(50, calls.min, calls.max),
          profile.sketches[place].percentile(99, calls.min, calls.max),
          calls.max,
          std::string(name_of(shown_phase(catalog, calls.event)))};
}

// The bins, the least duration and p90.
Json histogram_json(const OpTotals& calls, const Sketch& durations) {
  return {log_histogram(durations, calls.min, calls.max, std::min<std::int64_t>(32, 12 + (calls.count / 8))),
          to_micros(calls.min), to_micros(durations.percentile(90, calls.min, calls.max))};
}

Json call_view_json(const Profile& profile, const Ranking& ranking, bool names_ops) {
  std::map<std::string_view, FoldedRows> folded_by_owner;
  for (const OwnerTime& owner : ranking.owners) folded_by_owner.try_emplace(owner.name);
  FoldedRows folded;
  Table table = calls_table(names_ops);
  Json histograms = Json::array();
  for (const std::size_t place : profile.by_self_time()) {
    const OpTotals& calls = profile.ops[place];
    const auto owner = folded_by_owner.find(profile.catalog->ops[calls.owner]);
    const bool can_be_chosen = owner != folded_by_owner.end();
    if (table.rows.size() < (can_be_chosen ? most_rows_with_owners : most_call_rows)) {
      table.rows.push_back(call_cells(profile, place, ranking.self));
      histograms.push_back(histogram_json(calls, profile.sketches[place]));
      continue;
    }
    folded.add(calls);
    if (can_be_chosen) owner->second.add(calls);
  }

  Json by_op = Json::array();
  for (const auto& [name, rows] : folded_by_owner) {
    if (rows.rows > 0) by_op.emplace_back(rows.json())["op"] = spoken_name(abridged(name));
  }
  Json json{{"folded", folded.json()}, {"folded_by_op", std::move(by_op)}};
  json["table"] = table_json(table, calls_room);
  json["histograms"] = std::move(histograms);
  return json;
}

}  // namespace

Json calls_json(const Profile& profile, const Ranking& ranking) {
  Json json;
  json["by_op"] = call_view_json(profile, ranking, true);
  json["by_event"] = call_view_json(summed_over_owners(profile, most_event_rows), ranking, false);
  return json;
}

}  // namespace ada
