#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/error.hpp"
#include "core/model/limits.hpp"
#include "core/time/time.hpp"
#include "grammars/common/framing.hpp"

// RFC 4180 tables, also as spreadsheets and editors save them. Faults throw ContentError.
namespace ada::csv {

struct Header {
  std::vector<std::string> names;  // trimmed, and without empty ones at the end
  char separator = ',';
  std::size_t end = 0;      // where the rows begin in the text
  std::uint64_t lines = 0;  // up to `end`

  // The first column with this name, in any letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  // Of several aliases, the earliest listed wins.
  [[nodiscard]] std::optional<std::size_t> find_any(std::initializer_list<std::string_view> aliases) const;
};

// A header stands within this many rows that are not empty.
inline constexpr int most_title_rows = 100;

// The first row that passes the test when split at ',', ';' or tab. `text` is the start of a file; its last
// row counts as whole. Refuses UTF-16.
std::optional<Header> find_header(std::string_view text, const std::function<bool(const Header&)>& is_header);

// A row is over the limit of its length, most likely from a stray quote. Catch it to add the line's number.
class LongRow : public ContentError {
 public:
  LongRow(std::uint64_t line, bool spans_lines);

  // With the line's number, given the lines of the file before the text that Rows walked over.
  [[nodiscard]] ContentError after(std::uint64_t lines) const;

 private:
  std::uint64_t line_;
};

// Walks over the rows of a text, passing over those with only empty cells.
class Rows {
 public:
  // Only the first `wanted` cells of a row are split; the others are just counted, which is much faster.
  Rows(std::string_view text, char separator, std::size_t wanted = limits::columns.most)
      : rest_(text), separator_(separator), wanted_(wanted) {}

  // False at the end.
  bool next();

  // Unquoted but not trimmed. Valid until next().
  [[nodiscard]] std::span<const std::string_view> cells() const {
    return {cells_.data(), std::min(width(), wanted_)};
  }
  // Empty beyond the last cell.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells().size() ? cells_[column] : std::string_view();
  }
  // A text that differs between two rows if any cell from `first` to `last` does. Both are among cells().
  [[nodiscard]] std::string_view written(std::size_t first, std::size_t last) const {
    if (has_decoded_) return row_;
    const char* begin = cells_[first].data();
    // The byte before a cell tells whether it is quoted.
    return {begin == row_.data() ? begin : begin - 1, cells_[last].data() + cells_[last].size()};
  }

  // How many cells the row has, wanted or not.
  [[nodiscard]] std::size_t width() const { return ended_ + 1; }
  // Whether the row has this many cells, empty ones beyond them aside, and all its quotes are closed.
  [[nodiscard]] bool fits(std::size_t columns) const;

  // Where the row begins, from 0. Add Header::lines + 1 for the line of the file.
  [[nodiscard]] std::uint64_t line() const { return line_; }
  // Line ends passed so far: at the end, all those of the text.
  [[nodiscard]] std::uint64_t lines() const { return lines_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  struct QuotedCell {
    std::size_t column;
    std::string_view inside;
    bool has_quotes;  // doubled ones
  };

  void read_row();
  const char* split_bare_cells(const char* at, const char* last);
  const char* take_quoted_cell(const char* at, const char* last);
  void unquote();

  std::string_view rest_;
  char separator_;
  std::size_t wanted_;
  std::string_view row_;                 // without its line end
  std::vector<std::string_view> cells_;  // with spare ones at the end
  std::vector<QuotedCell> quoted_;
  std::string decoded_;
  std::size_t ended_ = 0;             // cells that a separator has ended
  const char* cell_begin_ = nullptr;  // of the next
  bool has_open_quote_ = false;
  bool has_decoded_ = false;  // a cell lies in `decoded_`
  std::uint64_t line_ = 0;
  std::uint64_t lines_ = 0;
};

// Cuts after the last whole row. `pending` begins with a row. One that is too long is cut off as it
// is, for Rows to refuse in its turn.
Cut cut(std::string_view pending, char separator);

// Without spaces, tabs and line ends around it.
[[gnu::always_inline]] inline std::string_view trimmed(std::string_view cell) {
  const auto is_padding = [](char c) {
    return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n');
  };
  while (!cell.empty() && is_padding(cell.back())) cell.remove_suffix(1);
  while (!cell.empty() && is_padding(cell.front())) cell.remove_prefix(1);
  return cell;
}

// Whether two names are equal, letter case and padding aside, and with '_' as a space.
bool same_name(std::string_view a, std::string_view b);
// Without the apostrophe that csv_cell() puts before a formula.
std::string_view unguarded(std::string_view cell);

// Numbers may be padded and have a sign, a decimal point or comma, and grouped thousands. A lone point or
// comma is the decimal mark: see is_ambiguous(). Times and integers take an exponent unless is_rounded().

// Microseconds as nanoseconds, exactly: further decimals are cut off.
std::optional<Nanos> parse_micros(std::string_view cell);
// The same for digits with or without a point, as profilers write times. Negative for any other cell.
Nanos parse_usual_micros(std::string_view cell);
// 48 or 48.0.
std::optional<std::int64_t> parse_integer(std::string_view cell);
// Finite.
std::optional<double> parse_real(std::string_view cell);

// Whether a spreadsheet has cut a long number down to something like 1.69512E+15, whose digits stop
// short of the units. Those of 4.00E+02 do not.
bool is_rounded(std::string_view cell);
// Whether the comma of a number like 1,234 could as well group thousands, as in a table split at commas.
bool is_ambiguous(std::string_view cell, char separator);

}  // namespace ada::csv
