#include "sinks/tables/table_csv.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a table's CSV has the columns with a header, in the style that is asked for") {
  using Unit = Table::Unit;
  const Table table{.columns = {{"name", "", Unit::text, "Name"},
                                {"hidden", "hidden", Unit::count},
                                {"", "", Unit::time, "Time(us)"},
                                {"", "", Unit::share, "Share"}},
                    .rows = {{"=a,b", 1, 100'000, 0.07555}, {Table::Cell(), 2, 7840.4, Table::Cell()}}};
  const auto csv = [&](const CsvStyle& style) {
    std::string text;
    write_csv(table, [&](std::string_view piece) { text += piece; }, style);
    return text;
  };
  CHECK(csv(vendor_csv()) == "Name,Time(us),Share\r\n\"'=a,b\",100,0.076\r\n,7.84,\r\n");
  CHECK(csv(exact_csv()) == "Name,Time(us),Share\r\n\"'=a,b\",100.0,0.07555\r\n,7.84,\r\n");
}

}  // namespace ada::test
