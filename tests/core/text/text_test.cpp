#include "core/text/text.hpp"

#include "core/text/text_buffer.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("integers are put exactly at every length") {
  for (std::uint64_t power = 1; power <= 1'000'000'000'000'000'000; power *= 10) {
    for (const std::uint64_t value : {power - 1, power, power + 1, (power * 9) + (power / 7)}) {
      std::array<char, longest_number> text{};
      CHECK(std::string(text.data(), put_integer(text.data(), value)) == std::to_string(value));
    }
  }
}

TEST_CASE("microseconds are exact, with one decimal at least") {
  CHECK(micros_text(12'360) == "12.36");
  CHECK(micros_text(1000) == "1.0");
  CHECK(micros_text(7) == "0.007");
  CHECK(micros_text(-100) == "-0.1");
  CHECK(micros_text(999'999) == "999.999");
  CHECK(micros_text(millisecond) == "1000.0");
  CHECK(micros_text(100 * second) == "100000000.0");
  CHECK(micros_text(day - 1) == "86399999999.999");
  CHECK(micros_text(100'000 * second) == "100000000000.0");
  CHECK(micros_text(forever) == "9223372036854775.807");
  CHECK(shortest_text(1) == "1.0");
  CHECK(shortest_text(1e-5) == "1e-05");
}

TEST_CASE("characters that hide or reorder text are shown as escapes") {
  CHECK(printable("a\xE2\x80\xAEz") == "a\\u202ez");  // NOLINT(misc-misleading-bidirectional)
  CHECK(printable("\u200B\u200F\u2028\uFEFF\u00AD\U000E0041") ==
        "\\u200b\\u200f\\u2028\\ufeff\\u00ad\\U000e0041");
  CHECK(printable("\x1B\x7F\xC2\x9B") == "\\x1b\\x7f\\x9b");
  CHECK(printable("µs 卷积 שלום 😀") == "µs 卷积 שלום 😀");
}

TEST_CASE("a formula is guarded behind spaces too") {
  CHECK(csv_cell(" =3+3") == "' =3+3");
  CHECK(csv_cell("\u3000＝3+3") == "'\u3000＝3+3");
  CHECK(csv_cell(" a=3") == " a=3");
  CHECK(csv_cell("  ") == "  ");
}

TEST_CASE("figures for people are short") {
  CHECK(duration_text(999) == "999 ns");
  CHECK(duration_text(397'900) == "397.9 µs");
  CHECK(duration_text(-85'792'450) == "-85.79 ms");
  CHECK(percent_text(0.748) == "75%");
  CHECK(percent_text(0.9996) == "99.9%");
  CHECK(counted(1234, "span") == "1,234 spans");
}

TEST_CASE("users' text stays text") {
  CHECK(csv_cell("a,\"b\"") == "\"a,\"\"b\"\"\"");
  CHECK(csv_cell("=1+1") == "'=1+1");
  CHECK(csv_cell("[cut\xE5]") == "[cut\uFFFD]");
  CHECK(json_escaped("\"\\\x01卷") == "\\\"\\\\\\u0001卷");
  CHECK(printable("a\x1b[0m\xC2\x9Bµ") == "a\\x1b[0m\\x9bµ");
}

}  // namespace ada::test
