#include "sinks/tables/table_csv.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text/text.hpp"
#include "core/text/text_buffer.hpp"

namespace ada {
namespace {

std::string thousandths(double number) {
  std::string text = micros_text(std::llround(number * 1000));
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

void append_time(Nanos time, const CsvStyle& style, TextBuffer& text) {
  const char* end = put_micros(put_if(text.room_for(longest_number), '-', time < 0), std::abs(time));
  text.advance_to(style.keeps_one_decimal || time % microsecond != 0 ? end : end - 2);
}

void append_cell(const Table::Cell& cell, bool is_time, const CsvStyle& style, TextBuffer& text) {
  if (const auto* words = std::get_if<std::string>(&cell)) {
    text.append(csv_cell(*words));
  } else if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    is_time ? append_time(*integer, style, text) : text.append(fmt::format_int(*integer).c_str());
  } else if (const auto* real = std::get_if<double>(&cell)) {
    is_time ? append_time(std::llround(*real), style, text) : text.append(style.number_text(*real));
  }
}

}  // namespace

CsvStyle vendor_csv() { return {.keeps_one_decimal = false, .number_text = thousandths}; }

CsvStyle exact_csv() { return {.number_text = shortest_text}; }

void write_csv(const Table& table, const std::function<void(std::string_view)>& write,
               const CsvStyle& style) {
  constexpr std::size_t piece_size = 64 << 10;
  TextBuffer text;
  const auto append_row = [&](const Table::Cells& row) {
    for (std::size_t i = 0, written = 0; i < row.size(); ++i) {
      if (table.columns[i].header.empty()) continue;
      if (written++ > 0) text.append(",");
      append_cell(row[i], table.columns[i].unit == Table::Unit::time, style, text);
    }
    text.append(style.line_end);
    if (text.size() < piece_size) return;
    write(text.view());
    text.clear();
  };
  Table::Cells headers;
  for (const Table::Column& column : table.columns) headers.emplace_back(column.header);
  append_row(headers);
  table.for_each_row(append_row);
  write(text.view());
}

}  // namespace ada
