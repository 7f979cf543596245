#pragma once

#include <string>
#include <string_view>

#include "cli/terminal/terminal.hpp"
#include "core/model/notes.hpp"

// Fits text into a terminal's columns. Text must be printable() already, unless a function says otherwise.
namespace ada::cli {

// A Chinese character takes two columns.
std::size_t width_of(std::string_view text);

// Cuts the middle out of text that is too wide, since long op names differ at their ends.
std::string shortened(std::string_view text, std::size_t width);
// Exactly `width` columns.
std::string left_aligned(std::string_view text, std::size_t width);
std::string right_aligned(std::string_view text, std::size_t width);

// Whole lines, each with its newline.
std::string wrapped(std::string_view text, std::string_view first_indent = "", std::string_view indent = "",
                    std::size_t width = terminal_width());

std::string repeated(std::string_view glyph, std::size_t count);

// The first `top` rows under their title, with the cells escaped. Text columns shrink to fit a terminal. In a
// pipe, only a cell as wide as a whole line is cut, and never so that it looks like another.
std::string table_text(const Table& table, std::size_t top);

}  // namespace ada::cli
