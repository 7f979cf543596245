#pragma once

#include <functional>
#include <span>

#include "stages/capture/database/connection.hpp"
#include "stages/capture/kernel_details.hpp"

namespace ada::capture {

// One pass over some columns of a table, all read as integers.
struct TableScan {
  using Cells = std::span<const std::int64_t>;

  std::string_view table;
  // With spaces between them. A column with several names has them with | between. It may stand in an
  // expression, as in round(value*1000). One that the table lacks is null.
  std::string columns;
  std::function<void(Cells)> take;
  std::string condition = "1";
  std::size_t width = 0;  // the number of columns, which the importer counts
};

// Reads some tables of a profiler's database.
class TableReader {
 public:
  virtual ~TableReader() = default;

  // In the order in which they must be read.
  [[nodiscard]] virtual std::vector<TableScan> scans() = 0;
  // After the last scan.
  virtual void finish() {}
};

std::unique_ptr<TableReader> make_timeline_rows(Database& database, const ImportTarget& target);
std::unique_ptr<TableReader> make_detail_rows(Database& database, KernelDetails& table,
                                              const ImportTarget& target);

inline constexpr std::int64_t largest_row_id = (std::int64_t{1} << 32) - 1;

constexpr bool is_row_id(std::int64_t id) { return id >= 0 && id <= largest_row_id; }
constexpr bool is_time_span(Nanos start, Nanos end) {
  return start >= 0 && end >= start && end <= forever / 2;
}

constexpr std::string_view without_inner_quotes(std::string_view shapes) {
  return shapes.size() > 1 && shapes.starts_with('"') && shapes.ends_with('"')
             ? shapes.substr(1, shapes.size() - 2)
             : shapes;
}

}  // namespace ada::capture
