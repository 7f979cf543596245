#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

// Failed checks print a vector's items.
template <typename Item>
struct doctest::StringMaker<std::vector<Item>> {
  static String convert(const std::vector<Item>& items) {
    String text;
    for (const Item& item : items) text += String(text.size() == 0 ? "" : ", ") + toString(item);
    return String("{") + text + "}";
  }
};

namespace ada::test {

// A verdict that prints the text it was about.
struct Search {
  bool found;
  std::string text;
  std::string part;

  explicit operator bool() const { return found; }
  friend std::ostream& operator<<(std::ostream& out, const Search& search) {
    return out << '"' << search.part << "\" in \"" << search.text << '"';
  }
};

// CHECK(contains(result.err, "cannot open"));
inline Search contains(std::string_view text, std::string_view part) {
  constexpr std::size_t most_shown = 4000;
  return {.found = text.find(part) != std::string_view::npos,
          .text = std::string(text.substr(0, most_shown)),
          .part = std::string(part)};
}

// TEST_CASE("..." * needs_samples()) is skipped unless ADA_PA_SAMPLES is set.
doctest::skip needs_samples();

// Skipped unless that program is on PATH.
doctest::skip needs_command(std::string_view name);

inline constexpr std::size_t mebibyte = 1 << 20;

// False under a sanitizer or an emulator, whose own memory and time hide the program's.
bool runs_natively();

inline doctest::skip needs_native_run() { return doctest::skip(!runs_natively()); }

}  // namespace ada::test
