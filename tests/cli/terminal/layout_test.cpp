#include "cli/terminal/layout.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("text is measured and cut in columns") {
  CHECK(cli::width_of("µs卷积") == 6);
  CHECK(cli::shortened("Default/network/Add-op12", 13) == "Defa…Add-op12");
  CHECK(cli::shortened("卷积卷积卷积", 8) == "卷…卷积");
  CHECK(cli::left_aligned("卷", 4) == "卷  ");
}

TEST_CASE("a cell wider than the screen is cut") {
  const Table table{.columns = {{"op", "op", Table::Unit::text}, {"self_us", "self", Table::Unit::time}},
                    .rows = {{std::string(2000, 'a'), Nanos{1500}}, {"b", Nanos{1}}}};
  const Strings shown = lines(cli::table_text(table, 1));
  REQUIRE(shown.size() == 3);
  CHECK(cli::width_of(shown[1]) < cli::terminal_width() + 20);
  CHECK(shown[1].ends_with("  1.5 µs"));
  CHECK(shown[2] == "  and 1 more (--top)");
}

}  // namespace ada::test
