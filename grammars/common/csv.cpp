#include "grammars/common/csv.hpp"

#include <boost/spirit/home/x3.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/model/error.hpp"
#include "core/text/text.hpp"
#include "grammars/common/byte_window.hpp"

namespace ada::csv {
namespace {

namespace x3 = boost::spirit::x3;

constexpr std::size_t none = std::string_view::npos;

using Window = grammar::ByteWindow<32>;

// For a Window's bits. std::popcount is a library call on x86-64 unless the build excludes old cores.
std::size_t bit_count(std::uint64_t bits) {
  bits -= (bits >> 1) & 0x55555555;
  bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
  return ((((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24) & 0xFF;
}

// An X3 primitive that never fails, from a function of the Rows in the context that returns where its
// match ends.
template <class Scan>
struct Scanner : x3::parser<Scanner<Scan>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Scanner(Scan /*function*/) {}

  template <class Context, class... Unused>
  bool parse(const char*& first, const char* const& last, const Context& context,
             const Unused&... /*unused*/) const {
    first = Scan()(x3::get<Rows>(context), first, last);
    return true;
  }
};

// Runs to the closing quote, and counts the lines on the way.
const char* end_of_quoted(const char* at, const char* last, std::uint64_t& lines, bool& has_quotes) {
  while (at < last) {
    const char* next = at + std::min<std::ptrdiff_t>(Window::size, last - at);
    for (std::uint64_t stops = Window(at, last, ' ').find('"', '\n'); stops != 0; stops &= stops - 1) {
      const char* stop = at + std::countr_zero(stops);
      if (*stop == '\n') {
        ++lines;
        continue;
      }
      if (last - stop == 1 || stop[1] != '"') return stop;
      has_quotes = true;
      stops &= stops - 1;  // passes over the second quote, unless that lies behind the window
      next = std::max(next, stop + 2);
    }
    at = next;
  }
  return last;
}

// A quote opens a cell only at its start; elsewhere it is text.
bool starts_cell(std::string_view before, char separator) {
  const std::size_t at = before.find_last_not_of(' ');
  return at == none || before[at] == separator || before[at] == '\n' || before[at] == '\r';
}

bool is_blank(std::string_view row, char separator) {
  return std::ranges::all_of(row,
                             [&](char c) { return c == separator || c == '"' || c == ' ' || c == '\t'; });
}

struct Quotes {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// The last run of quotes after which no cell can be open: one of odd length that does not start a cell.
Quotes last_closing_quotes(std::string_view text, char separator) {
  while (const void* quote = memrchr(text.data(), '"', text.size())) {
    const auto end = static_cast<std::size_t>(static_cast<const char*>(quote) - text.data()) + 1;
    text = text.substr(0, text.find_last_not_of('"', end - 1) + 1);
    if ((end - text.size()) % 2 == 1 && !starts_cell(text, separator)) return {text.size(), end};
  }
  return {};
}

// In a text where every quote opens or closes.
std::size_t last_unquoted(std::string_view text, char line_end) {
  std::size_t found = none;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); is_quoted = !is_quoted) {
    const std::string_view part = text.substr(at, text.find('"', at) - at);
    if (const std::size_t end = is_quoted ? none : part.rfind(line_end); end != none) found = at + end;
    at += part.size() + 1;
  }
  return found;
}

void refuse_utf16(std::string_view text) {
  if (is_utf16(text)) {
    throw ContentError("the table is saved as UTF-16",
                       "Save it as CSV UTF-8, or convert it with iconv -f UTF-16 -t UTF-8.");
  }
}

}  // namespace

LongRow::LongRow(std::uint64_t line, bool spans_lines)
    : ContentError(fmt::format("{}over the limit of {} {}",
                               spans_lines ? "a quote opens a cell and is not closed, so the row runs " : "",
                               limits::row_length.most, limits::row_length.what),
                   spans_lines ? "Remove the stray quote, or use the file as the profiler wrote it."
                               : "Check that the file is intact, and that it is a table."),
      line_(line) {}

ContentError LongRow::after(std::uint64_t lines) const {
  return ContentError(fmt::format("line {}: {}", lines + line_ + 1, what()), std::string(advice()));
}

bool Rows::next() {
  while (!rest_.empty()) {
    read_row();
    if (row_.size() > limits::row_length.most) throw LongRow(line_, has_open_quote_ || lines_ > line_ + 1);
    if (is_blank(row_, separator_)) continue;
    limits::columns.check(width());
    unquote();
    return true;
  }
  return false;
}

// Runs to the next quote or line end, and ends a cell at each separator on the way.
const char* Rows::split_bare_cells(const char* at, const char* last) {
  for (std::size_t ended = ended_;; at += Window::size) {
    const Window window(at, last, '\n');
    const std::uint64_t stops = window.find('"', '\r', '\n');
    std::uint64_t separators = window.find(separator_) & (stops - 1) & ~stops;
    if (ended >= wanted_) {
      ended += bit_count(separators);
    } else {
      if (cells_.size() <= ended + Window::size) cells_.resize(2 * (ended + Window::size));
      const char* begin = cell_begin_;
      for (std::string_view* cells = cells_.data(); separators != 0; separators &= separators - 1) {
        const char* end = at + std::countr_zero(separators);
        cells[ended++] = {std::exchange(begin, end + 1), end};
      }
      cell_begin_ = begin;
    }
    if (stops != 0) {
      ended_ = ended;
      return at + std::countr_zero(stops);
    }
  }
}

// Runs from behind an opening quote to the closing one.
const char* Rows::take_quoted_cell(const char* at, const char* last) {
  if (!starts_cell({rest_.data(), at - 1}, separator_)) return at - 1;  // so that this quote also closes
  bool has_quotes = false;
  const char* close = end_of_quoted(at, last, lines_, has_quotes);
  if (ended_ < wanted_) quoted_.push_back({ended_, {at, close}, has_quotes});
  return close;
}

[[gnu::flatten]] void Rows::read_row() {
  using Text = const char*;
  const Text begin = rest_.data();
  const Text last = begin + rest_.size();
  quoted_.clear();
  has_open_quote_ = false;
  line_ = lines_;
  ended_ = 0;
  cell_begin_ = begin;

  // The parsers hold nothing, because building parsers with captures for each row stalls the CPU.
  constexpr Scanner bare_cells([](Rows& rows, Text at, Text end) { return rows.split_bare_cells(at, end); });
  constexpr Scanner inside([](Rows& rows, Text at, Text end) { return rows.take_quoted_cell(at, end); });
  constexpr auto close =
      '"' | x3::eoi[([](auto& context) { x3::get<Rows>(context).has_open_quote_ = true; })];
  static constexpr auto row = x3::omit[bare_cells >> *('"' >> inside >> close >> bare_cells)];

  Text at = begin;
  row.parse(at, last, x3::make_context<Rows>(*this), x3::unused, x3::unused);
  if (ended_ < wanted_) cells_[ended_] = {cell_begin_, at};
  row_ = {begin, at};
  if (x3::parse(at, last, (*x3::lit('\r') >> '\n') | +x3::lit('\r'))) ++lines_;
  rest_ = {at, last};
}

void Rows::unquote() {
  if (decoded_.size() < row_.size() && !quoted_.empty()) decoded_.resize(row_.size());
  char* out = decoded_.data();
  has_decoded_ = false;
  for (const auto& [column, cell, has_quotes] : quoted_) {
    cells_[column] = cell;
    if (!has_quotes) continue;
    // Shapes have quotes of their own at both ends and nowhere else, which needs no copy.
    if (cell.size() >= 4 && cell.starts_with(R"("")") && cell.find('"', 2) == cell.size() - 2) {
      cells_[column] = cell.substr(1, cell.size() - 2);
      continue;
    }
    const char* begin = out;
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2U : 1U) *out++ = cell[i];
    cells_[column] = {begin, out};
    has_decoded_ = true;
  }
}

bool Rows::fits(std::size_t columns) const {
  if (has_open_quote_ || width() <= columns) return !has_open_quote_ && width() == columns;
  const std::string_view padding = row_.substr(row_.find_last_not_of(std::string{separator_, ' ', '"'}) + 1);
  return width() - static_cast<std::size_t>(std::ranges::count(padding, separator_)) <= columns;
}

Cut cut(std::string_view pending, char separator) {
  // A CR at the very end may be half of a CRLF.
  const char line_end = pending.find('\n') == none ? '\r' : '\n';
  std::string_view text = pending.substr(0, pending.find_last_not_of('\r') + 1);
  while (!text.empty()) {
    const Quotes closing = last_closing_quotes(text, separator);
    const std::size_t end = last_unquoted(text.substr(closing.end), line_end);
    if (end != none) return {.length = closing.end + end + 1};
    text = text.substr(0, closing.begin);
  }
  if (pending.size() <= limits::row_length.most) return {};
  try {
    Rows(pending, separator).next();
  } catch (const LongRow&) {
    return {.length = pending.size()};
  }
  limits::row_length.refuse();
}

std::optional<Header> find_header(std::string_view text,
                                  const std::function<bool(const Header&)>& is_header) {
  refuse_utf16(text);
  const std::string_view body = text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::optional<Header> first;
  for (const char separator : {',', ';', '\t'}) {
    Rows rows(body, separator);
    for (int row = 0; row < most_title_rows && rows.next() && (!first || rows.lines() < first->lines);
         ++row) {
      Header header{.separator = separator, .end = text.size() - rows.rest().size(), .lines = rows.lines()};
      for (const std::string_view cell : rows.cells()) header.names.emplace_back(trimmed(cell));
      while (!header.names.empty() && header.names.back().empty()) header.names.pop_back();
      // An open quote would take all the rows into the last name.
      if (rows.fits(rows.width()) && is_header(header)) first = std::move(header);
    }
  }
  return first;
}

std::optional<std::size_t> Header::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(names, [&](const std::string& own) { return same_name(own, name); });
  if (found == names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names.begin());
}

std::optional<std::size_t> Header::find_any(std::initializer_list<std::string_view> aliases) const {
  for (const std::string_view alias : aliases) {
    if (const std::optional<std::size_t> column = find(alias)) return column;
  }
  return std::nullopt;
}

}  // namespace ada::csv
