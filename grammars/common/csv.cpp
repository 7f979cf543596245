#include "grammars/common/csv.hpp"

#include <boost/spirit/home/x3.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/model/error.hpp"
#include "core/text/text.hpp"

namespace ada::csv {
namespace {

namespace x3 = boost::spirit::x3;

constexpr std::size_t none = std::string_view::npos;

// Eight bytes at a time. A mask has the top bit set in each byte that it selects.
class Word {
 public:
  // Bytes past the end read as line ends.
  Word(const char* at, const char* last) {
    if (last - at >= 8) [[likely]] {
      std::memcpy(&bytes_, at, 8);
    } else {
      std::copy(at, last, reinterpret_cast<char*>(&bytes_));  // NOLINT(*-reinterpret-cast)
    }
  }

  [[nodiscard]] std::uint64_t mask_of(char byte) const {
    const std::uint64_t differences = bytes_ ^ (ones * static_cast<unsigned char>(byte));
    return ~(((differences & low_bits) + low_bits) | differences | low_bits);
  }
  [[nodiscard]] std::uint64_t line_ends() const { return mask_of('\n') | mask_of('\r'); }

  static int first(std::uint64_t mask) { return std::countr_zero(mask) / 8; }
  static std::size_t count(std::uint64_t mask) { return (mask >> 7) * ones >> 56; }

 private:
  static constexpr std::uint64_t ones = 0x01010101'01010101;
  static constexpr std::uint64_t low_bits = ones * 0x7F;

  std::uint64_t bytes_ = ones * '\n';
};

// An X3 primitive that never fails, from a function that returns where its match ends.
template <class Scan>
struct Scanner : x3::parser<Scanner<Scan>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  explicit Scanner(Scan function) : scan(function) {}

  template <class... Unused>
  bool parse(const char*& first, const char* const& last, const Unused&... /*unused*/) const {
    first = scan(first, last);
    return true;
  }

  Scan scan;
};

const char* end_of_bare_cell(const char* at, const char* last, char separator) {
  for (;; at += 8) {
    const Word word(at, last);
    if (const std::uint64_t stops = word.mask_of(separator) | word.line_ends())
      return at + Word::first(stops);
  }
}

// Runs to the next quote or line end, and counts the separators on the way.
const char* end_of_bare_cells(const char* at, const char* last, char separator, std::size_t& count) {
  for (std::size_t seen = 0;; at += 8) {
    const Word word(at, last);
    const std::uint64_t stops = word.mask_of('"') | word.line_ends();
    seen += Word::count(word.mask_of(separator) & (stops - 1) & ~stops);
    if (stops != 0) {
      count += seen;
      return at + Word::first(stops);
    }
  }
}

// Runs to the closing quote, and counts the lines on the way.
const char* end_of_quoted(const char* at, const char* last, std::uint64_t& lines, bool& has_quotes) {
  while (at != last) {
    const Word word(at, last);
    const std::uint64_t stops = word.mask_of('"') | word.mask_of('\n');
    at += Word::first(stops);
    if (stops == 0 || at == last) continue;
    if (*at == '\n') {
      ++lines;
      ++at;
    } else if (last - at > 1 && at[1] == '"') {
      has_quotes = true;
      at += 2;
    } else {
      break;
    }
  }
  return at;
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
    limits::columns.check(width_);
    undouble_quotes();
    return true;
  }
  return false;
}

[[gnu::flatten]] void Rows::read_row() {
  using Text = const char*;
  cells_.clear();
  with_quotes_.clear();
  has_open_quote_ = false;
  line_ = lines_;
  const char separator = separator_;
  const Text begin = rest_.data();
  const Text last = begin + rest_.size();
  std::size_t more = 0;
  bool has_quotes = false;

  const auto keep = [&](auto& context) {
    if (std::exchange(has_quotes, false)) with_quotes_.push_back(cells_.size());
    cells_.emplace_back(x3::_attr(context).begin(), x3::_attr(context).end());
  };
  const auto is_wanted = x3::eps[([&](auto& context) { x3::_pass(context) = cells_.size() < wanted_; })];
  const Scanner bare([&](Text at, Text end) { return end_of_bare_cell(at, end, separator); });
  const Scanner inside([&](Text at, Text end) { return end_of_quoted(at, end, lines_, has_quotes); });
  const auto close = '"' | x3::eoi[([&](auto& /*context*/) { has_open_quote_ = true; })];
  const auto cell = (*x3::lit(' ') >> '"' >> x3::raw[inside][keep] >> close >> bare) | x3::raw[bare][keep];

  const Scanner bare_cells([&](Text at, Text end) { return end_of_bare_cells(at, end, separator, more); });
  const Scanner cell_start([&](Text at, Text end) {
    return starts_cell({begin, at - 1}, separator) ? end_of_quoted(at, end, lines_, has_quotes) : at - 1;
  });
  const auto unwanted = bare_cells >> *('"' >> cell_start >> close >> bare_cells);

  Text at = begin;
  x3::parse(at, last, x3::omit[cell >> *(is_wanted >> separator >> cell) >> unwanted]);
  row_ = {begin, at};
  width_ = cells_.size() + more;
  if (x3::parse(at, last, (*x3::lit('\r') >> '\n') | +x3::lit('\r'))) ++lines_;
  rest_ = {at, last};
}

void Rows::undouble_quotes() {
  if (with_quotes_.empty()) return;
  if (decoded_.size() < row_.size()) decoded_.resize(row_.size());
  char* out = decoded_.data();
  for (const std::size_t column : with_quotes_) {
    const std::string_view cell = cells_[column];
    const char* begin = out;
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2U : 1U) *out++ = cell[i];
    cells_[column] = {begin, out};
  }
}

bool Rows::fits(std::size_t columns) const {
  if (has_open_quote_ || width_ <= columns) return !has_open_quote_ && width_ == columns;
  const std::string_view padding = row_.substr(row_.find_last_not_of(std::string{separator_, ' ', '"'}) + 1);
  return width_ - static_cast<std::size_t>(std::ranges::count(padding, separator_)) <= columns;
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
