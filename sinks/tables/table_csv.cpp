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

std::string csv_text(const Table::Cell& cell, Table::Unit unit) {
  const bool is_time = unit == Table::Unit::time;
  if (const auto* text = std::get_if<std::string>(&cell)) return csv_cell(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&cell))
    return is_time ? thousandths(*integer) : std::to_string(*integer);
  const auto* real = std::get_if<double>(&cell);
  return real == nullptr ? "" : thousandths(std::llround(is_time ? *real : *real * 1000));
}

}  // namespace

void write_csv(const Table& table, const std::function<void(std::string_view)>& write) {
  std::string text;
  const auto add_line = [&](const auto& text_of) {
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (!table.columns[i].header.empty()) text.append(text_of(i)).append(",");
    }
    text.replace(text.size() - 1, 1, "\r\n");
    if (text.size() > (64 << 10)) write(std::exchange(text, {}));
  };
  add_line([&](std::size_t i) { return csv_cell(table.columns[i].header); });
  table.for_each_row([&](const Table::Cells& row) {
    add_line([&](std::size_t i) { return csv_text(row[i], table.columns[i].unit); });
  });
  write(text);
}

}  // namespace ada
