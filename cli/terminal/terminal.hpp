#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>

// Standard output and standard error, for any thread. Nothing is buffered.
namespace ada::cli {

// As it is. A reader that has gone away, such as `head`, is no error.
void print(std::string_view text);

// As it is, to standard error.
void print_aside(std::string_view text);

// These escape control characters.
void print_warning(std::string_view text);
void print_error(const std::exception& error);
void print_note(std::string_view text);

// Whether standard error is a terminal.
bool has_status_line();
// Redraws the last line of the terminal, if there is one; other output erases it.
void show_status(std::string_view text);
void erase_status();
// For a process about to exit at once; it waits for no lock.
void abandon_status_line();

// Columns for standard output: COLUMNS, or else the terminal's width, or else 80. Never under 40.
std::size_t terminal_width();
// For a text that must fit one screen, in a pipe too.
std::size_t screen_width();

// Whether standard output goes to a file or a program, where a long line does no harm.
bool is_piped();
// Whether COLUMNS asks for a width.
bool has_asked_width();

// Whether standard output is a terminal, and NO_COLOR is not set.
bool uses_colour();
// `style` is an SGR code such as "1" or "38;5;33".
std::string styled(std::string_view text, std::string_view style);

}  // namespace ada::cli
