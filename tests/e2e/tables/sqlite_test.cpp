#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/sinks/tables/query_database.hpp"
#include "tests/support/json.hpp"
#include "tests/support/log_reports.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

constexpr const char* database_file = "run_profile_0.sqlite";

// `view` has the columns of the CSV file, with the same values.
void check_view(const Path& database, std::string_view view, const Path& csv) {
  Rows rows = read_csv(csv);
  const std::string query = fmt::format("select {} from {}", fmt::join(rows.front(), ", "), view);
  rows.erase(rows.begin());
  REQUIRE(rows.size() > 3);
  CHECK((query_database(database, query) == rows));
}

TEST_CASE("the database holds the same spans and totals as the CSV files") {
  const LogReports reports(busy_dump(500), {"--reporter=sqlite", "--reporter=spans", "--reporter=ops"});
  const Path database = reports.path(database_file);
  CHECK(query_database(database, "pragma integrity_check") == Rows{{"ok"}});
  check_view(database, "spans", reports.path("run_spans_0.csv"));
  const Rows ops = read_csv(reports.path("run_ops_0.csv"));
  CHECK(query_database(database, "select op, event, count, self_us from ops limit 1") ==
        Rows{{ops[1][0], ops[1][1], ops[1][3], ops[1][5]}});
  CHECK(query_database(database, "select count(*) from ops") == Rows{{std::to_string(ops.size() - 1)}});
  CHECK(query_database(database, "select count, total_us from summary where event = '[OpExecute]'") ==
        Rows{{"500", "4000.0"}});
}

TEST_CASE("the database holds each format's own tables, whatever --top says") {
  const Scratch out;
  for (const char* name : {"kernels", "steps", "cpu-ops"})
    REQUIRE(
        run({fixture(name), "-o", out.path(), "--reporter=sqlite", "--reporter=spans", "--top=1"}).status ==
        0);
  const Path kernels = out / "kernel_details_profile_0.sqlite";
  check_view(kernels, "spans", out / "kernel_details_spans_0.csv");
  CHECK(query_database(kernels, "select step, computing_us from steps") ==
        Rows{{"1", "450.5"}, {"2", "174.5"}});
  CHECK(query_database(kernels, "select total_us from op_statistic where type = 'MatMulV2'") ==
        Rows{{"500.0"}});
  CHECK(query_database(out / "step_trace_0_profile_0.sqlite",
                       "select average_us from step_phases where phase = 'tail'") == Rows{{"5000.0"}});
  CHECK(query_database(out / "cpu_op_0_profile_0.sqlite", "select count(*) from operators") ==
        Rows{{std::to_string(read_csv(out / "cpu_op_detail_info_0.csv").size() - 1)}});
}

TEST_CASE("the view of kernels has each kernel once, with its family, stream and iteration") {
  const Scratch out;
  const auto ask = [&](const char* input, Strings flags, const std::string& query) {
    flags.insert(flags.end(), {fixture(input), "-o", out / input, "--reporter=sqlite"});
    REQUIRE(run(flags).status == 0);
    return query_database(out / input / "kernel_details_profile_0.sqlite", query);
  };
  CHECK(ask("raw-export", {},
            "select name, op_type, family, stream, start_ns, duration_ns, iteration from kernels limit 2 "
            "offset 2") ==
        Rows{{"aclnnMuls_MulAiCore_Mul", "Mul", "elementwise", "2", "1767225600001390000", "20000", "1"},
             {"hcom_allReduce__612_0_1", "hcom_allReduce_", "communication", "", "1767225600001550000",
              "200000", "1"}});
  CHECK(ask("raw-export", {"--step=2", "--op=MatMul"},
            "select iteration, count(*) from kernels group by 1") == Rows{{"2", "2"}});
  // This table has no steps, so its iterations are found from the kernels.
  const Rows sums =
      ask("server", {}, "select iteration, min(start_ns) from kernels where iteration not null group by 1");
  REQUIRE(sums.size() > 2);
  CHECK(sums.size() == ask("server", {}, "select * from iterations").size());
  CHECK(ask("server", {}, "select count(*), sum(duration_ns) from kernels") ==
        ask("server", {}, "select count(*), sum(duration_ns) from spans"));
}

TEST_CASE("the view of kernels says what launched each, as device_time.csv does") {
  const Scratch out;
  REQUIRE(run({fixture("train_ascend_pt"), "-o", out.path(), "--reporter=sqlite"}).status == 0);
  const Path database = out / "kernel_details_profile_0.sqlite";
  const Rows launchers = query_database(database,
                                        "select op, module, source, sum(duration_ns) / 1000.0 from kernels "
                                        "where family != 'communication' group by 1, 2, 3 order by 1");
  REQUIRE(launchers.size() == 2);
  CHECK(launchers[1][0] == "aten::mm");
  CHECK(launchers[1][2] == "model.py(17): forward");
  CHECK(launchers ==
        query_database(database, "select op, module, source, total_us from device_time order by 1"));
  CHECK(query_database(database, "select distinct op not null from kernels where family = 'communication'") ==
        Rows{{"1"}});
}

TEST_CASE("the view of kernels has one attention in each layer of each iteration") {
  const Scratch out;
  const Result result = run({fixture("server"), "-o", out.path(), "--reporter=sqlite", "--json"});
  const Json structure = json_lines(result.out).at(0)["structure"];
  const std::string layers = structure["layers"].dump();
  CHECK(query_database(
            out / "kernel_details_profile_0.sqlite",
            "select distinct count(*), count(distinct layer), min(layer), max(layer) + 1 from kernels "
            "where family = 'attention' and iteration not null group by iteration") ==
        Rows{{layers, layers, "0", layers}});
}

TEST_CASE("the database has the same bytes for any threads and budget") {
  const std::string log = busy_dump(3000);
  CHECK(
      (LogReports(log, {"--reporter=sqlite", "-j1"}).bytes(database_file) ==
       LogReports(log, {"--reporter=sqlite", "-j4", "--memory=1K", "--run-length=64"}).bytes(database_file)));
}

TEST_CASE("a database that cannot be written leaves nothing behind, and the old one in place") {
  const Scratch folder;
  const Path log = write_file(folder / "run.log", busy_dump(3000));
  write_file(folder / database_file, "old");
  const Result result = run({log, "--reporter=sqlite", "--reporter=summary"}, {.limits = {"--fsize=100000"}});
  CHECK(result.status == 1);
  CHECK(contains(result.err, "run_profile_0.sqlite: File too large"));
  CHECK(list_files(folder.path()) == Strings{"run.log", database_file});
  CHECK(read_file(folder / database_file) == "old");
}

}  // namespace
}  // namespace ada::test
