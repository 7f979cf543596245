#include "tests/sinks/output/made_timeline.hpp"
#include "tests/sinks/tables/query_database.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE_FIXTURE(MadeTimeline,
                  "the database has a timeline's spans with their arguments, beside the dump's own") {
  span(main_thread, "aten::add", 10, 50, "main.py(3): train", {{"Call stack", "a;b"}, {"Size", "12"}});
  span(stream, "Add", 100, 150, "2,3");
  const Path file = report(make_sqlite_sink);
  CHECK(query_database(file, "select op, start_ns, rank from spans") ==
        Rows{{"Ranked", "1700000000000000000", "3"}});
  CHECK(query_database(
            file,
            "select track, title, side, op, event, relative_start_ns, duration_ns, detail from timeline") ==
        Rows{{"Host", "Thread 7", "host", "aten::add", "cpu_op", "10", "40", "main.py(3): train"},
             {"NPU 0", "Stream 2", "device", "Add", "AI_CORE", "100", "50", "2,3"}});
  CHECK(query_database(file,
                       "select op, name, value from timeline join arguments using (kind) order by name") ==
        Rows{{"aten::add", "Call stack", "a;b"}, {"aten::add", "Size", "12"}});
  CHECK(query_database(report(make_sqlite_sink, {.filter = {.from = 60}}), "select op from timeline") ==
        Rows{{"Add"}});
}

TEST_CASE_FIXTURE(MadeTimeline, "the database has every row of each table, in the columns that have a key") {
  using Unit = Table::Unit;
  const auto all_rows = [](const Table::RowHandler& handle) {
    handle({"'); drop table ops; --\xFF", 1500, 1, 0.25});
    handle({Table::Cell(), 2500.0, 2, Table::Cell()});
  };
  dump.notes.tables.push_back({.key = "order",
                               .columns = {{"group \"x\"", "", Unit::text},
                                           {"time_us", "", Unit::time},
                                           {"", "for people", Unit::count},
                                           {"share", "", Unit::share}},
                               .all_rows = all_rows});
  dump.notes.file_tables.push_back({.key = "empty", .columns = {{"count", "", Unit::count}}});
  const Path file = report(make_sqlite_sink);
  CHECK(query_database(file, R"(select * from "order")") ==
        Rows{{"'); drop table ops; --\uFFFD", "1.5", "0.25"}, {"", "2.5", ""}});
  CHECK(query_database(file, "select count(*) from empty") == Rows{{"0"}});
}

}  // namespace ada::test
