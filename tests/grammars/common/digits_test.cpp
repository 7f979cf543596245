#include "grammars/common/digits.hpp"

#include <optional>
#include <random>

#include "grammars/common/parsing.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// The value and the bytes taken.
using DigitsRead = std::optional<std::pair<std::int64_t, std::ptrdiff_t>>;

DigitsRead read_by(const auto& parser, std::string_view text) {
  const char* at = text.data();
  grammar::Digits digits;
  if (!grammar::x3::parse(at, text.data() + text.size(), parser, digits)) return std::nullopt;
  CHECK(digits.length == at - text.data());
  return std::pair(digits.value, at - text.data());
}

DigitsRead read_by_from_chars(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{}) return std::nullopt;
  return std::pair(value, end - text.data());
}

}  // namespace

TEST_CASE("digits are read as from_chars reads them, at any length and before any byte") {
  std::mt19937 random(1);
  Strings texts{"9223372036854775807", "9223372036854775808", "18446744073709551617",
                "000000009223372036854775807"};
  while (texts.size() < 5000) {
    std::string& text = texts.emplace_back();
    for (std::size_t length = random() % 26; length > 0; --length)
      text += static_cast<char>('0' + (random() % 10));
    if (!text.empty() && random() % 2 == 0) text[random() % text.size()] = static_cast<char>(random() | 2);
  }
  // These share their first digits with the text before.
  texts.insert(texts.end(), {"1700000000001000349", "1700000000099999999", "17000000000x0000000",
                             "1700000000100000000", "9223372036854775807", "9223372036854775808"});
  grammar::NineteenDigitsParser::Memory memory;
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK((read_by(grammar::digits, text) == read_by_from_chars(text)));
    const DigitsRead front = read_by_from_chars(text.substr(0, 19));
    CHECK((read_by(grammar::NineteenDigitsParser(memory), text) ==
           (front && front->second == 19 ? front : std::nullopt)));
  }
}

}  // namespace ada::test
