#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/time/time.hpp"

// Users' text and our figures, made fit for each place they go to.
namespace ada {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// By its byte order mark.
constexpr bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

constexpr bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// Whether a spreadsheet may run this cell. Some drop leading spaces first, and Chinese Excel also takes the
// full-width signs. Leading apostrophes are passed over, so that a guard can always be told from the name.
bool is_formula(std::string_view cell);

// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view bytes);

// The inside of a JSON string, without the quotes.
std::string json_escaped(std::string_view bytes);

// An RFC 4180 cell. One that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_cell(std::string_view bytes);

// Control characters become visible escapes such as \x1b. So do those that are invisible or reorder the text:
// \u202e.
std::string printable(std::string_view bytes);

// Exact, with one decimal at least: 12.36, 1.0, 0.007.
std::string micros_text(Nanos time);

// The shortest text that reads back as the same double, with one decimal at least.
std::string shortest_text(double value);

// Rounded for people: 397.9 µs, 85.79 ms.
std::string duration_text(Nanos time);

// Rounded for people, in powers of 1024: 954.4 MiB.
std::string bytes_text(std::int64_t bytes);

// 0.748 gives 75%, and 0.012 gives 1.2%.
std::string percent_text(double share);

// 1,234 spans; 1 span.
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace ada
