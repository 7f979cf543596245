#include "pipeline/formats/capture/job_database.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/model/error.hpp"
#include "pipeline/formats/capture/database_files.hpp"
#include "stages/capture/database/connection.hpp"

namespace ada::capture {
namespace {

// A column of numbers, and the whole units that one of them is.
using ScaledColumn = std::pair<std::string_view, std::int64_t>;
using AnalysisRowHandler =
    std::function<void(std::span<const std::string> texts, std::span<const std::int64_t> figures)>;

// Reads a page of rows at a time. Returns how many it left out for a missing or impossible figure.
std::int64_t scan_analysis_table(Database& database, std::string_view table,
                                 const std::vector<std::string_view>& text_columns,
                                 const std::vector<ScaledColumn>& figure_columns,
                                 const AnalysisRowHandler& take) {
  constexpr int page_length = 4096;
  if (database.columns_of(table).empty()) return 0;  // an empty table may be absent
  std::string figures = "number";
  for (const auto& [column, unit] : figure_columns) {
    figures += fmt::format(
        ", CASE WHEN {0} * {1} BETWEEN -1000 AND 4e18 THEN CAST(max(0, round({0} * {1})) AS INTEGER) END",
        column, unit);
  }
  const std::size_t width = 1 + figure_columns.size();
  std::int64_t refused = 0;
  for (std::int64_t last = 0;;) {
    const std::string page =
        fmt::format("FROM {} WHERE rowid > {} ORDER BY rowid LIMIT {}", table, last, page_length);
    std::vector<std::int64_t> cells;
    database.fetch(fmt::format("SELECT collect({}) FROM (SELECT rowid AS number, * {})", figures, page),
                   cells);
    std::vector<std::vector<std::string>> rows(cells.size() / width);
    for (const std::string_view column : text_columns) {
      std::vector<std::string> texts = database.texts(fmt::format("SELECT ifnull({}, '') {}", column, page));
      texts.resize(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(std::move(texts[i]));
    }
    if (database.take_faults() > 0)
      throw Error(fmt::format("its table {} is damaged or lacks a column", table));
    if (rows.empty() || cells[cells.size() - width] <= last) return refused;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto row = std::span(cells).subspan((i * width) + 1, width - 1);
      if (std::ranges::count(row, Database::null) == 0) {
        take(rows[i], row);
      } else {
        ++refused;
      }
    }
    last = cells[cells.size() - width];
  }
}

}  // namespace

std::int64_t read_analysis_database(const std::filesystem::path& path, const std::filesystem::path& temp_dir,
                                    JobRecords& records) {
  using communication::step_number;
  Database database(open_database(path, temp_dir));
  if (database.is_cut()) throw Error("it is cut short");
  std::int64_t refused = scan_analysis_table(
      database, "CommAnalyzerTime", {"step", "hccl_op_name", "group_name"},
      {{"start_timestamp", microsecond}, {"elapse_time", millisecond}}, [&](auto texts, auto figures) {
        if (!communication::is_sum_of_ops(texts[1]))
          records.add_op(step_number(texts[0]), texts[1], texts[2], {figures[0], figures[1]});
      });
  refused += scan_analysis_table(
      database, "CommAnalyzerMatrix", {"step", "hccl_op_name", "group_name", "transport_type"},
      {{"src_rank", 1}, {"dst_rank", 1}, {"transit_size", 1'000'000}, {"transit_time", millisecond}},
      [&](auto texts, auto figures) {
        if (communication::is_total_of_type(texts[1])) {
          records.add_transfer(step_number(texts[0]), texts[2],
                               {figures[0], figures[1], texts[3], figures[2], figures[3]});
        }
      });
  if (!records.wants_steps()) return refused;
  const auto take_step = [&](auto texts, auto figures) {
    const auto time = [&](std::size_t i) { return std::min(figures[i], 365 * day); };
    records.add_step({"", texts[0], time(0), time(1), time(2), time(3), time(4)});
  };
  return refused + scan_analysis_table(database, "StepTraceTime", {"step"},
                                       {{"computing", microsecond},
                                        {"communication_not_overlapped", microsecond},
                                        {"overlapped", microsecond},
                                        {"free", microsecond},
                                        {"bubble", microsecond}},
                                       take_step);
}

}  // namespace ada::capture
