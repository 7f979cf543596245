#include "cli/terminal/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include "cli/terminal/terminal.hpp"
#include "core/text/text.hpp"

namespace ada::cli {
namespace {

std::string_view first_character(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin() + 1, text.end(), continues_character)};
}

std::string_view last_character(std::string_view text) {
  return {std::find_if_not(text.rbegin(), text.rend() - 1, continues_character).base() - 1, text.end()};
}

// How many bytes from the front or the back fit into `width`.
std::size_t bytes_within(std::string_view text, std::size_t width, bool from_back) {
  std::size_t bytes = 0;
  while (bytes < text.size()) {
    const std::string_view character =
        from_back ? last_character(text.substr(0, text.size() - bytes)) : first_character(text.substr(bytes));
    if (width_of(character) > width) break;
    width -= width_of(character);
    bytes += character.size();
  }
  return bytes;
}

std::string cell_text(const Table::Cell& cell, Table::Unit unit) {
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
    if (unit == Table::Unit::bytes) return bytes_text(*integer);
    return unit == Table::Unit::time ? duration_text(*integer)
                                     : fmt::format("{}", fmt::group_digits(*integer));
  }
  const auto* real = std::get_if<double>(&cell);
  if (real == nullptr) return "-";
  if (unit == Table::Unit::time) return duration_text(std::llround(*real));
  return unit == Table::Unit::share ? percent_text(*real) : fmt::format("{:.4g}", *real);
}

// Narrows the widest text column until the table fits.
void fit(std::vector<std::size_t>& widths, const Table& table) {
  constexpr std::size_t narrowest = 4;
  for (std::size_t total = std::accumulate(widths.begin(), widths.end(), 2 * widths.size());
       total > terminal_width(); --total) {
    const auto spare = [&](std::size_t i) {
      return table.columns[i].unit == Table::Unit::text ? widths[i] : 0;
    };
    const std::size_t widest = std::ranges::max(std::views::iota(std::size_t{0}, widths.size()), {}, spare);
    if (spare(widest) <= narrowest) return;
    --widths[widest];
  }
}

// Widens a column until no two of its cells that differ are cut to the same text.
std::size_t distinguishing_width(const std::vector<std::vector<std::string>>& lines, std::size_t column,
                                 std::size_t width) {
  for (;; width += width / 2 + 1) {
    std::map<std::string, std::string_view> whole_of;
    const auto is_distinct = [&](const std::vector<std::string>& cells) {
      return whole_of.try_emplace(shortened(cells[column], width), cells[column]).first->second ==
             cells[column];
    };
    if (std::ranges::all_of(lines, is_distinct)) return width;
  }
}

}  // namespace

std::size_t width_of(std::string_view text) {
  // fmt pads by columns, so the padding tells the width.
  const std::size_t room = 2 * text.size();
  return room - (fmt::formatted_size("{:<{}}", text, room) - text.size());
}

std::string shortened(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  if (width == 0) return {};
  const std::size_t front = (width - 1) / 3;
  return fmt::format("{}…{}", text.substr(0, bytes_within(text, front, false)),
                     text.substr(text.size() - bytes_within(text, width - 1 - front, true)));
}

std::string left_aligned(std::string_view text, std::size_t width) {
  return fmt::format("{:<{}}", shortened(text, width), width);
}

std::string right_aligned(std::string_view text, std::size_t width) {
  return fmt::format("{:>{}}", shortened(text, width), width);
}

std::string wrapped(std::string_view text, std::string_view first_indent, std::string_view indent,
                    std::size_t width) {
  std::string lines;
  std::string line(first_indent);
  bool has_word = false;
  // Beside a deep indent on a narrow terminal, a long line is better than words cut to nothing.
  constexpr std::size_t least_room = 24;
  const std::size_t room = std::max(width, width_of(indent) + least_room) - width_of(indent);
  for (const auto part : std::views::split(text, ' ')) {
    const std::string word = shortened({part.begin(), part.end()}, room);
    if (has_word && width_of(line) + 1 + width_of(word) > width) {
      lines += std::exchange(line, indent) + '\n';
    } else if (has_word) {
      line += ' ';
    }
    line += word;
    has_word = true;
  }
  return lines + line + '\n';
}

std::string repeated(std::string_view glyph, std::size_t count) {
  std::string text;
  while (count-- > 0) text += glyph;
  return text;
}

std::string table_text(const Table& table, std::size_t top) {
  const std::size_t shown = std::min(top, table.rows.size());
  std::vector<std::vector<std::string>> lines(shown + 1);
  std::vector<std::size_t> widths(table.columns.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    const Table::Column& kind = table.columns[column];
    for (std::size_t line = 0; line <= shown; ++line) {
      lines[line].push_back(line == 0 ? printable(kind.title)
                                      : cell_text(table.rows[line - 1][column], kind.unit));
      widths[column] = std::clamp(width_of(lines[line].back()), widths[column], terminal_width());
    }
  }
  if (!is_piped() || has_asked_width()) fit(widths, table);
  for (std::size_t column = 0; is_piped() && column < widths.size(); ++column)
    widths[column] = distinguishing_width(lines, column, widths[column]);

  std::string text =
      table.title.empty() ? "" : styled(shortened(printable(table.title), terminal_width()), "1") + '\n';
  for (const std::vector<std::string>& cells : lines) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const auto align = table.columns[column].unit == Table::Unit::text ? left_aligned : right_aligned;
      line.append("  ").append(align(cells[column], widths[column]));
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += (&cells == lines.data() ? styled(line, "2") : line) + '\n';
  }
  if (shown < table.rows.size())
    text += fmt::format("  and {} more (--top)\n", fmt::group_digits(table.rows.size() - shown));
  return text;
}

}  // namespace ada::cli
