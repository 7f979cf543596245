#include "pipeline/formats/capture/job_database.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "core/model/error.hpp"
#include "grammars/common/quantities.hpp"

namespace ada::capture {
namespace {

class AnalysisDatabase {
 public:
  explicit AnalysisDatabase(const std::filesystem::path& path) {
    // Immutable, as captures lie on read-only and network disks.
    std::string uri = "file:";
    for (const char byte : path.native()) uri += fmt::format("%{:02x}", static_cast<unsigned char>(byte));
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2((uri + "?immutable=1").c_str(), &opened,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    connection_.reset(opened);
    check(status == SQLITE_OK);
  }

  // Calls `take` for each row, and counts those for which it returns false. An empty table may be absent.
  template <class Take>
  std::int64_t scan(std::string_view table, std::string_view columns, Take take) {
    prepare(fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '{}'", table));
    if (!next()) return 0;
    std::int64_t refused = 0;
    for (prepare(fmt::format("SELECT {} FROM {}", columns, table)); next();) refused += take() ? 0 : 1;
    return refused;
  }

  [[nodiscard]] std::string_view text(int column) const {
    const unsigned char* bytes = sqlite3_column_text(statement_.get(), column);
    return bytes == nullptr ? "" : reinterpret_cast<const char*>(bytes);
  }

  [[nodiscard]] std::optional<std::int64_t> figure(int column, std::int64_t unit) const {
    const int type = sqlite3_column_type(statement_.get(), column);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return std::nullopt;
    return communication::scaled(sqlite3_column_double(statement_.get(), column), unit);
  }

 private:
  void check(bool is_fine) const {
    if (!is_fine) throw Error(sqlite3_errmsg(connection_.get()));
  }

  void prepare(const std::string& query) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &prepared, nullptr) == SQLITE_OK);
    statement_.reset(prepared);
  }

  bool next() {
    const int status = sqlite3_step(statement_.get());
    check(status == SQLITE_ROW || status == SQLITE_DONE);
    return status == SQLITE_ROW;
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

}  // namespace

std::int64_t read_analysis_database(const std::filesystem::path& path, JobRecords& records) {
  AnalysisDatabase rows(path);
  const auto step = [&] { return communication::step_number(rows.text(0)); };
  const auto take_op = [&] {
    if (communication::is_sum_of_ops(rows.text(1))) return true;
    const std::optional<Nanos> duration = rows.figure(4, millisecond);
    if (duration)
      records.add_op(step(), rows.text(1), rows.text(2),
                     {rows.figure(3, microsecond).value_or(0), *duration});
    return duration.has_value();
  };
  const auto take_transfer = [&] {
    if (!communication::is_total_of_type(rows.text(1))) return true;
    const auto from = parse_count(rows.text(3));
    const auto to = parse_count(rows.text(4));
    const auto bytes = rows.figure(6, 1'000'000);
    const auto time = rows.figure(7, millisecond);
    if (!from || !to || !bytes || !time) return false;
    records.add_transfer(step(), rows.text(2), {*from, *to, std::string(rows.text(5)), *bytes, *time});
    return true;
  };
  const auto take_step = [&] {
    const auto time = [&](int column) {
      return std::min(rows.figure(column, microsecond).value_or(0), 365 * day);
    };
    records.add_step({"", std::string(step()), time(1), time(2), time(3), time(4), time(5)});
    return true;
  };
  std::int64_t refused =
      rows.scan("CommAnalyzerTime", "step, hccl_op_name, group_name, start_timestamp, elapse_time", take_op);
  refused += rows.scan(
      "CommAnalyzerMatrix",
      "step, hccl_op_name, group_name, src_rank, dst_rank, transport_type, transit_size, transit_time",
      take_transfer);
  if (records.wants_steps())
    rows.scan("StepTraceTime", "step, computing, communication_not_overlapped, overlapped, free, bubble",
              take_step);
  return refused;
}

}  // namespace ada::capture
