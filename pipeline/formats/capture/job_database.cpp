#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/model/error.hpp"
#include "pipeline/formats/capture/database_files.hpp"
#include "pipeline/formats/capture/job_files.hpp"
#include "stages/capture/database/connection.hpp"

namespace ada::capture {
namespace {

// A column of numbers, and the whole units that one of them is.
using ScaledColumn = std::pair<std::string_view, std::int64_t>;
using AnalysisRowHandler =
    std::function<void(std::span<const std::string> texts, std::span<const std::int64_t> figures)>;

// Returns how many rows it skipped for a missing or impossible figure.
std::int64_t scan_analysis_table(Database& database, std::string_view table,
                                 const std::vector<std::string_view>& text_columns,
                                 const std::vector<ScaledColumn>& figure_columns,
                                 const AnalysisRowHandler& take) {
  if (!database.has_table(table)) return 0;  // an empty table may be absent
  std::string columns = fmt::format("{}", fmt::join(text_columns, ", "));
  for (const auto& [column, unit] : figure_columns) {
    columns += fmt::format(
        ", CASE WHEN {0} * {1} BETWEEN -1000 AND 4e18 THEN CAST(max(0, round({0} * {1})) AS INTEGER) END",
        column, unit);
  }
  std::vector<std::string> texts(text_columns.size());
  std::vector<std::int64_t> figures(figure_columns.size());
  std::int64_t skipped = 0;
  database.for_each_row(fmt::format("SELECT {} FROM {} ORDER BY rowid", columns, table),
                        [&](Database::Row row) {
                          int column = 0;
                          for (std::string& text : texts) text = row.text(column++);
                          for (std::int64_t& figure : figures)
                            figure = row.number(column++).value_or(Database::null);
                          if (std::ranges::count(figures, Database::null) == 0) {
                            take(texts, figures);
                          } else {
                            ++skipped;
                          }
                        });
  if (database.take_faults() > 0)
    throw Error(fmt::format("its table {} is damaged or lacks a column", table));
  return skipped;
}

}  // namespace

std::int64_t read_analysis_database(const std::filesystem::path& path, const std::filesystem::path& temp_dir,
                                    JobRecords& records) {
  using communication::step_number;
  Database database(open_database(path, temp_dir));
  if (database.is_cut()) throw Error("it is cut short");
  std::int64_t skipped = scan_analysis_table(
      database, "CommAnalyzerTime", {"step", "hccl_op_name", "group_name"},
      {{"start_timestamp", microsecond}, {"elapse_time", millisecond}}, [&](auto texts, auto figures) {
        if (!communication::is_sum_of_ops(texts[1]))
          records.add_op(step_number(texts[0]), texts[1], texts[2], {figures[0], figures[1]});
      });
  skipped += scan_analysis_table(
      database, "CommAnalyzerMatrix", {"step", "hccl_op_name", "group_name", "transport_type"},
      {{"src_rank", 1}, {"dst_rank", 1}, {"transit_size", 1'000'000}, {"transit_time", millisecond}},
      [&](auto texts, auto figures) {
        if (communication::is_total_of_type(texts[1])) {
          records.add_transfer(step_number(texts[0]), texts[2],
                               {figures[0], figures[1], texts[3], figures[2], figures[3]});
        }
      });
  if (!records.wants_steps()) return skipped;
  const auto take_step = [&](auto texts, auto figures) {
    const auto time = [&](std::size_t i) { return std::min(figures[i], 365 * day); };
    records.add_step({"", texts[0], time(0), time(1), time(2), time(3), time(4)});
  };
  return skipped + scan_analysis_table(database, "StepTraceTime", {"step"},
                                       {{"computing", microsecond},
                                        {"communication_not_overlapped", microsecond},
                                        {"overlapped", microsecond},
                                        {"free", microsecond},
                                        {"bubble", microsecond}},
                                       take_step);
}

}  // namespace ada::capture
