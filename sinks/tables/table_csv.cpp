#include "sinks/tables/table_csv.hpp"

#include <cmath>
#include <utility>

#include "core/text/text.hpp"

namespace ada {
namespace {

std::string thousandths(std::int64_t value) {
  std::string text = micros_text(value);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

std::string csv_text(const Table::Cell& cell, Table::Unit unit, const CsvStyle& style) {
  const bool is_time = unit == Table::Unit::time;
  if (const auto* text = std::get_if<std::string>(&cell)) return csv_cell(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&cell))
    return is_time ? style.time_text(*integer) : std::to_string(*integer);
  const auto* real = std::get_if<double>(&cell);
  if (real == nullptr) return "";
  return is_time ? style.time_text(std::llround(*real)) : style.number_text(*real);
}

template <class TextOf>
std::string joined_cells(std::span<const Table::Column> columns, const CsvStyle& style, TextOf text_of) {
  std::string line;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].header.empty()) line.append(text_of(i)).push_back(',');
  }
  if (!line.empty()) line.pop_back();
  return line.append(style.line_end);
}

}  // namespace

CsvStyle vendor_csv() {
  return {.time_text = thousandths,
          .number_text = [](double number) { return thousandths(std::llround(number * 1000)); }};
}

CsvStyle exact_csv() { return {.time_text = micros_text, .number_text = shortest_text}; }

std::string csv_header(std::span<const Table::Column> columns, const CsvStyle& style) {
  return joined_cells(columns, style, [&](std::size_t i) { return csv_cell(columns[i].header); });
}

std::string csv_line(std::span<const Table::Column> columns, const Table::Cells& row, const CsvStyle& style) {
  return joined_cells(columns, style,
                      [&](std::size_t i) { return csv_text(row[i], columns[i].unit, style); });
}

void write_csv(const Table& table, const std::function<void(std::string_view)>& write,
               const CsvStyle& style) {
  std::string text = csv_header(table.columns, style);
  table.for_each_row([&](const Table::Cells& row) {
    text += csv_line(table.columns, row, style);
    if (text.size() > (64 << 10)) write(std::exchange(text, {}));
  });
  write(text);
}

}  // namespace ada
