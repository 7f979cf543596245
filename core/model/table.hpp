#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace ada {

// Figures with one description of their columns, from which the terminal, --json, the web page, CSV files
// and SQLite each make their own form.
struct Table {
  enum class Unit : std::uint8_t {
    text,
    count,
    time,   // Nanos
    share,  // of 1
    bytes,
    number
  };

  // A form leaves out a column that has no name for it.
  struct Column {
    std::string key;    // for JSON and SQLite, where a time is in microseconds
    std::string title;  // for people
    Unit unit;
    std::string header;  // for CSV, where a time is in microseconds too
  };

  using Cell = std::variant<std::monostate, std::string, std::int64_t, double>;
  using Cells = std::vector<Cell>;
  using RowHandler = std::function<void(const Cells&)>;

  std::string key;
  std::string title;
  std::vector<Column> columns;
  std::vector<Cells> rows;  // the most telling first, as the terminal shows only --top

  // For a table too long to hold, of which `rows` are a choice: hands over every row, in the order of its
  // file.
  std::function<void(const RowHandler&)> all_rows;

  // The same with only the columns that people are shown, and at most `most` rows.
  [[nodiscard]] Table for_people(std::size_t most = ~std::size_t{0}) const;

  void for_each_row(const RowHandler& handle) const {
    if (all_rows) {
      all_rows(handle);
    } else {
      for (const Cells& row : rows) handle(row);
    }
  }
};

template <class Figure>
Table::Cell optional_cell(const std::optional<Figure>& figure) {
  return figure ? Table::Cell(*figure) : Table::Cell();
}

}  // namespace ada
