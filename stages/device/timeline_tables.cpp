#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <queue>

#include "core/text/text.hpp"
#include "stages/device/notes.hpp"

namespace ada {
namespace {

Table::Cell known(std::int64_t figure) { return figure < 0 ? Table::Cell() : Table::Cell(figure); }

Table source_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{
      .key = "free_by_source",
      .title = "Free time by source line",
      .columns = {
          {"source", "source", text}, {"free_us", "free", time}, {"share", "of all free time", share}}};
  Nanos all = 0;
  std::map<std::string, Nanos> sums;
  for (const FreeTime& line : evidence.work->free_time) {
    all += line.time;
    if (!line.source.empty()) sums[line.source] += line.time;
  }
  std::vector<std::pair<std::string, Nanos>> sources(sums.begin(), sums.end());
  std::ranges::stable_sort(sources, std::greater<>(), [](const auto& source) { return source.second; });
  return with_rows(std::move(table), sources.size(), evidence.top, "largest", [sources, all](std::size_t i) {
    return Table::Cells{sources[i].first, sources[i].second, fraction(sources[i].second, all)};
  });
}

Table free_time_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{.key = "free_time",
              .title = evidence.filter.options().selects_spans()
                           ? "Free time by cause and call (of all tasks, whatever the filter selects)"
                           : "Free time by cause and call",
              .columns = {{"cause", "cause", text, "cause"},
                          {"call", "call", text, "call"},
                          {"source", "source", text, "source"},
                          {"free_us", "free", time, "free(us)"},
                          device_column(evidence)}};
  return with_rows(std::move(table), evidence.work->free_time.size(), evidence.top, "largest",
                   [work = evidence.work](std::size_t i) {
                     const FreeTime& line = work->free_time[i];
                     return Table::Cells{std::string(name_of(line.cause)), text_cell(line.call),
                                         text_cell(line.source), line.time, line.device};
                   });
}

// For the host's tables. It stays empty, as a thread belongs to no one device.
Table::Column empty_device_column(const DeviceEvidence& evidence) {
  return {"", "", Table::Unit::text, device_column(evidence).header};
}

Table sync_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{.key = "syncs",
              .title = "Syncs",
              .columns = {{"call", "call", text, "call"},
                          {"source", "source", text, "source"},
                          {"count", "count", count, "count"},
                          {"blocked_us", "blocked", time, "blocked(us)"},
                          {"free_after_us", "free after", time, "free_after(us)"},
                          empty_device_column(evidence)}};
  const Catalog& catalog = *evidence.timeline->catalog;
  std::map<std::pair<std::string_view, std::string_view>, SyncTime> sums;
  for (const auto& [site, time] : evidence.timeline->answers.syncs)
    sums[{catalog.ops[site.call], catalog.details[site.source]}].add(time);
  for (const auto& [key, sum] : sums)
    table.rows.push_back(
        {std::string(key.first), text_cell(key.second), sum.count, sum.blocked, sum.free_after, {}});
  std::ranges::stable_sort(table.rows, std::greater<>(),
                           [](const Table::Cells& row) { return std::get<Nanos>(row[3]); });
  return table;
}

Table::Cells collective_cells(const DeviceWork& work, const Collective& collective) {
  // Bytes in a nanosecond are gigabytes in a second.
  const Table::Cell bandwidth = collective.transfer > 0 && collective.bytes >= 0
                                    ? Table::Cell(fraction(collective.bytes, collective.transfer))
                                    : Table::Cell();
  return {text_cell(work.step_index.name_of(collective.step)),
          work.name_of(collective),
          text_cell(work.names[collective.group]),
          collective.duration,
          known(collective.transfer),
          known(collective.wait()),
          known(collective.waited_for),
          known(collective.bytes),
          bandwidth,
          std::string(work.names[collective.device])};
}

// People get the longest, and files all of them in order of time.
Table collective_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{.key = "collectives",
              .title = "Collectives",
              .columns = {{"step", "", text, "step"},
                          {"name", "name", text, "name"},
                          {"group", "", text, "group"},
                          {"duration_us", "duration", time, "duration(us)"},
                          {"transfer_us", "transfer", time, "transfer(us)"},
                          {"wait_us", "wait", time, "wait(us)"},
                          {"waited_for", "for rank", count, "waited_for"},
                          {"bytes", "size", bytes, "bytes"},
                          {"bandwidth_gb_s", "GB/s", number, "bandwidth(GB/s)"},
                          device_column(evidence)}};
  const DeviceWork& work = *evidence.work;
  const std::size_t shown = shown_rows(work.collectives.size(), evidence.top, "longest", table);
  std::priority_queue<std::pair<Nanos, std::uint64_t>>
      longest;  // by negative duration, so the shortest is on top
  for (std::uint64_t i = 0; i < work.collectives.size(); ++i) {
    longest.emplace(-work.collectives[i].duration, i);
    if (longest.size() > shown) longest.pop();
  }
  for (; !longest.empty(); longest.pop())
    table.rows.push_back(collective_cells(work, work.collectives[longest.top().second]));
  std::ranges::reverse(table.rows);
  table.all_rows = [kept = evidence.work](const Table::RowHandler& handle) {
    for (std::uint64_t i = 0; i < kept->collectives.size(); ++i)
      handle(collective_cells(*kept, kept->collectives[i]));
  };
  return table;
}

Table host_call_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  Table table{.key = "host_ops",
              .title = "Host calls by self time",
              .columns = {{"call", "call", text, "call"},
                          {"count", "count", count, "count"},
                          {"total_us", "total", time, "total(us)"},
                          {"self_us", "self", time, "self(us)"},
                          empty_device_column(evidence)}};
  return with_rows(std::move(table), evidence.timeline->host_calls.size(), evidence.top, "largest",
                   [&calls = evidence.timeline->host_calls](std::size_t i) {
                     return Table::Cells{
                         std::string(calls[i].name), calls[i].count, calls[i].total, calls[i].self, {}};
                   });
}

Table device_time_table(const DeviceEvidence& evidence) {
  using enum Table::Unit;
  // Ranges tell the rows apart where the profile has no ops.
  const bool has_only_ranges = std::ranges::all_of(evidence.work->device_time, [](const OwnedTime& line) {
    return line.op.empty() && line.module.empty();
  });
  Table table{.key = "device_time",
              .title = "Kernel time by module and op",
              .columns = {{"pass", "pass", text, "pass"},
                          {"module", "module", text, "module"},
                          {"op", "op", text, "op"},
                          {"range", has_only_ranges ? "range" : "", text, "range"},
                          {"source", "", text, "source"},
                          {"count", "count", count, "count"},
                          {"total_us", "total", time, "total(us)"}}};
  return with_rows(std::move(table), evidence.work->device_time.size(), evidence.top, "largest",
                   [work = evidence.work](std::size_t i) {
                     const OwnedTime& line = work->device_time[i];
                     return Table::Cells{text_cell(line.pass),
                                         text_cell(line.module),
                                         text_cell(line.op),
                                         text_cell(line.range),
                                         text_cell(line.source),
                                         line.count,
                                         line.total};
                   });
}

}  // namespace

std::vector<Table> timeline_tables(const DeviceEvidence& evidence) {
  return {source_table(evidence), free_time_table(evidence), collective_table(evidence),
          sync_table(evidence),   host_call_table(evidence), device_time_table(evidence)};
}

}  // namespace ada
