#include "grammars/steps/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/error.hpp"

namespace ada::step {
namespace {

std::optional<csv::Header> find_header(std::string_view text, std::ptrdiff_t least_known) {
  const std::vector<std::string> known = Columns::leading_names();
  return csv::find_header(text, [&](const csv::Header& header) {
    return std::ranges::count_if(known, [&](const auto& name) { return header.find(name).has_value(); }) >=
           least_known;
  });
}

// 21.000 is 21000 in a table that groups thousands with points, as the long number `example` shows.
std::optional<std::int64_t> parse_whole(std::string_view cell, std::string_view example, char separator) {
  if (cell.ends_with("000") && cell.size() > 4) {
    const char mark = cell[cell.size() - 4];
    const bool groups = (mark == '.' || mark == ',') && std::ranges::count(example, mark) > 1;
    if (groups || csv::is_ambiguous(cell, separator)) {
      std::string plain(cell);
      std::erase(plain, mark);
      return csv::parse_integer(plain);
    }
  }
  return csv::parse_integer(cell);
}

}  // namespace

void CsvParser::feed(std::string_view bytes) {
  pending_ += bytes;
  if (!columns_ && pending_.size() <= limits::row_length.most) return;  // the header may not be whole yet
  if (!columns_) read_header();
  read_rows(csv::cut(pending_, separator_).length);
}

Cells CsvParser::finish() {
  if (!columns_) read_header();
  read_rows(pending_.size());
  if (!has_step_)
    throw ContentError("the table has no step", "It needs a row for each step, then the average.");
  return std::move(last_row_);
}

void CsvParser::read_header() {
  std::optional<csv::Header> header = find_header(pending_, 3);
  if (!header) {
    throw ContentError("the header of a step table is missing",
                       "It should begin with step_num,start_point,end_point,total,fp_point.");
  }
  pending_.erase(0, header->end);
  separator_ = header->separator;
  first_line_ += header->lines;
  const Columns& columns = columns_.emplace(std::move(header->names));

  const auto mark = [](std::vector<bool>& marks, std::span<const Interval> intervals) {
    for (const auto& [duration, start, end] : intervals) marks[duration] = marks[start] = marks[end] = true;
  };
  is_required_.resize(columns.names.size());
  mark(is_required_, {&columns.step, 1});
  mark(is_required_, columns.phases);
  is_known_ = is_required_;
  mark(is_known_, columns.reduces);
}

void CsvParser::read_rows(std::size_t length) {
  csv::Rows rows(std::string_view(pending_).substr(0, length), separator_);
  try {
    while (rows.next()) read_row(rows);
  } catch (const csv::LongRow& row) {
    throw row.after(first_line_ - 1);
  }
  first_line_ += rows.lines();
  pending_.erase(0, length);
}

void CsvParser::read_row(const csv::Rows& row) {
  if (!last_row_.empty()) {
    if (!last_is_numbered_) {
      throw ContentError(
          fmt::format("line {}: this row has no step_num, but it is not the last row", last_line_),
          "The average must be the last row. Undo any sorting, and remove rows below it.");
    }
    handle_(*columns_, last_row_, last_line_);
    has_step_ = true;
  }
  last_line_ = first_line_ + row.line();
  const std::size_t width = columns_->names.size();
  if (!row.fits(std::min(width, row.width()))) {
    throw ContentError(
        fmt::format("line {}: the row has more than {} cells, or an unclosed quote", last_line_, width),
        "Use the table as the profiler wrote it.");
  }
  last_is_numbered_ = csv::parse_integer(row[columns_->number]).has_value();
  last_row_.resize(width);
  for (std::size_t column = 0; column < width; ++column) last_row_[column] = read_cell(row, column);
}

Count CsvParser::read_cell(const csv::Rows& row, std::size_t column) const {
  const std::string_view cell = csv::trimmed(row[column]);
  if (const auto count = parse_whole(cell, row[columns_->step.end], separator_)) return *count;
  if (!is_known_[column] || (cell.empty() && !is_required_[column])) return 0;

  constexpr std::size_t most_quoted = 40;
  const std::string place = fmt::format("line {}: {}", last_line_, columns_->names[column]);
  if (cell.empty()) throw ContentError(place + " is empty", "The file may have been cut short.");
  if (csv::is_rounded(cell)) {
    throw ContentError(
        fmt::format("{} is {}: a spreadsheet has rounded it", place, cell.substr(0, most_quoted)),
        "Use the original file, or format the columns as whole numbers before saving.");
  }
  throw ContentError(
      fmt::format("{} is \"{}\", which is not a whole number", place, cell.substr(0, most_quoted)),
      "Use the table as the profiler wrote it.");
}

bool has_step_header(std::string_view text) {
  const auto holds = [&](std::string_view word) { return text.find(word) != std::string_view::npos; };
  try {
    return (holds("point") || holds("Point") || holds("POINT")) && find_header(text, 6).has_value();
  } catch (const ContentError&) {
    return false;
  }
}

}  // namespace ada::step
