#include "core/text/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/text/text_buffer.hpp"

namespace ada {
namespace {

bool is_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
}

std::string json_string(std::string_view bytes) {
  return nlohmann::json(bytes).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Of one character of valid UTF-8.
char32_t code_point(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  char32_t code = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
  for (const char byte : character.substr(1)) code = (code << 6) | (static_cast<unsigned char>(byte) & 0x3FU);
  return code;
}

// Unicode's format characters, line separators and fillers.
bool is_invisible(char32_t code) {
  static constexpr auto ranges = std::to_array<std::pair<char32_t, char32_t>>({{0xAD, 0xAD},
                                                                               {0x34F, 0x34F},
                                                                               {0x61C, 0x61C},
                                                                               {0x115F, 0x1160},
                                                                               {0x17B4, 0x17B5},
                                                                               {0x180B, 0x180F},
                                                                               {0x200B, 0x200F},
                                                                               {0x2028, 0x202E},
                                                                               {0x2060, 0x206F},
                                                                               {0x3164, 0x3164},
                                                                               {0xFEFF, 0xFEFF},
                                                                               {0xFFA0, 0xFFA0},
                                                                               {0xFFF0, 0xFFFB},
                                                                               {0x1BCA0, 0x1BCA3},
                                                                               {0x1D173, 0x1D17A},
                                                                               {0xE0000, 0xE0FFF}});
  return code >= ranges.front().first && std::ranges::any_of(ranges, [&](const auto& range) {
           return code >= range.first && code <= range.second;
         });
}

}  // namespace

bool is_formula(std::string_view cell) {
  static constexpr auto padding = std::to_array<std::string_view>({" ", "'", "\n", "\u00A0", "\u3000"});
  static constexpr auto signs = std::to_array<std::string_view>(
      {"=", "+", "-", "@", "\t", "\r", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});
  const auto leads = [&](std::string_view text) { return cell.starts_with(text); };
  for (;;) {
    const auto* pad = std::ranges::find_if(padding, leads);
    if (pad == padding.end()) return std::ranges::any_of(signs, leads);
    cell.remove_prefix(pad->size());
  }
}

std::string valid_utf8(std::string_view bytes) {
  if (is_ascii(bytes)) return std::string(bytes);
  return nlohmann::json::parse(json_string(bytes)).get<std::string>();
}

std::string json_escaped(std::string_view bytes) {
  const auto is_plain = [](unsigned char c) { return c >= ' ' && c < 0x80 && c != '"' && c != '\\'; };
  if (std::ranges::all_of(bytes, is_plain)) return std::string(bytes);
  const std::string quoted = json_string(bytes);
  return quoted.substr(1, quoted.size() - 2);
}

std::string csv_cell(std::string_view bytes) {
  std::string text = valid_utf8(bytes);
  if (is_formula(text)) text.insert(0, 1, '\'');
  if (std::ranges::none_of(text, [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; })) {
    return text;
  }
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string printable(std::string_view bytes) {
  const std::string text = valid_utf8(bytes);
  std::string shown;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::find_if_not(at + 1, text.end(), continues_character);
    const std::string_view character(std::exchange(at, end), end);
    const auto code = static_cast<std::uint32_t>(code_point(character));
    if (code < ' ' || (code >= 0x7F && code < 0xA0)) {
      shown += fmt::format("\\x{:02x}", code);
    } else if (is_invisible(code)) {
      shown += code > 0xFFFF ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code);
    } else {
      shown += character;
    }
  }
  return shown;
}

std::string micros_text(Nanos time) {
  std::array<char, longest_number + 1> text{};
  return {text.data(), put_micros(put_if(text.data(), '-', time < 0), std::abs(time))};
}

std::string shortest_text(double value) {
  std::string text = fmt::format("{}", value);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

std::string duration_text(Nanos time) {
  const auto value = static_cast<double>(time);
  const double size = std::abs(value);
  if (size < 1e3) return fmt::format("{} ns", time);
  if (size < 1e6) return fmt::format("{:.4g} µs", value / 1e3);
  if (size < 1e9) return fmt::format("{:.4g} ms", value / 1e6);
  if (size < 1e12) return fmt::format("{:.4g} s", value / 1e9);
  return fmt::format("{:.0f} s", value / 1e9);
}

std::string bytes_text(std::int64_t bytes) {
  constexpr std::array<std::string_view, 5> units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; std::abs(value) >= 1024 && unit + 1 < units.size(); ++unit) value /= 1024;
  return fmt::format("{:.4g} {}", value, units[unit]);
}

std::string percent_text(double share) {
  const double size = std::abs(share);
  const bool needs_decimal = (size > 0 && size < 0.0995) || (size > 0.99 && size < 1);
  if (size < 1) share = std::clamp(share, -0.999, 0.999);  // nearly all must not read as all
  return fmt::format("{:.{}f}%", share * 100, needs_decimal ? 1 : 0);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

}  // namespace ada
