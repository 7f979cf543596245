#include <fmt/core.h>
#include <sqlite3.h>

#include "pipeline/formats/format.hpp"
#include "tests/e2e/capture/made_capture.hpp"
#include "tests/e2e/capture/made_database.hpp"

namespace ada::test {
namespace {

TEST_CASE("a database gives a timeline and the kernel table, and is left as it was") {
  const Scratch folder;
  write_database(folder / "a?b#%_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_11.db",
                 made_database);
  const auto before = read_files(folder.path());
  for (const char* block : {"7", "262144"}) {
    const CaptureRun made(folder / "a?b#%_ascend_pt", {"--block-size", block, "--strict"});
    REQUIRE(made.result.status == 0);
    CHECK(made.json["rank"] == 11);
    CHECK(made.rows("free_time.csv") ==
          Strings{"queued,Dequeue@aclnnAdd,,40", "not_issued,aten::add,run.py(7): main,30", "launched,,,10"});
    CHECK(made.rows("collectives.csv") == Strings{"4,hcom_allReduce__1_0_1,dp,100,10,90,6,100000,10"});
    CHECK(made.rows("op_statistic.csv") == Strings{"Add,AI_CORE,2,20,10,10,10,100"});
    CHECK(made.rows("step_trace_time.csv") == Strings{"4,20,100,0,100,80,200,0,100,10,300"});
    CHECK(made.json["tables"]["shapes"][0]["input_shapes"] == "8,8");
    CHECK(made.json["tables"]["shapes"][0]["pipe_ratio"] == 0.625);
    CHECK(contains(made.finding("memory_peak"), "2 KiB in step 4, in an allocator pool of 4 KiB"));
  }
  CHECK(read_files(folder.path()) == before);
}

TEST_CASE("a database that is cut gives what is whole, and one of another kind is refused as such") {
  const Scratch folder;
  const Path whole = write_database(folder / "whole.db", made_database);
  std::filesystem::resize_file(whole, std::filesystem::file_size(whole) - 4096);
  const CaptureRun cut(whole);
  CHECK(cut.json["problems"] == Json{{"damaged_database", 1}});
  CHECK(cut.json["spans"] == 3);
  CHECK(contains(
      CaptureRun(write_database(folder / "analysis.db", "create table StepTraceTime(step)")).result.err,
      "no profiler's timeline"));
}

// Copies a database and its journal into `folder` while its writer is still at work, as a crash leaves them.
Path write_interrupted(const Path& folder, const std::string& name, const std::string& sql) {
  const Scratch work;
  sqlite3* database = nullptr;
  sqlite3_open((work / name).c_str(), &database);
  CHECK(sqlite3_exec(database, ("pragma synchronous = off;" + sql).c_str(), nullptr, nullptr, nullptr) ==
        SQLITE_OK);
  for (const auto& [file, bytes] : read_files(work.path())) write_file(folder / file, bytes);
  sqlite3_close(database);
  return folder / name;
}

void check_as_made(const Path& input, const Path& folder) {
  const Scratch plain;
  const CaptureRun expected(write_database(plain / "made.db", made_database));
  const Scratch temp;
  const auto before = read_files(folder);
  const CaptureRun made(input, {"--strict", "-j3", "--temp-dir", temp.path()});
  REQUIRE(made.result.status == 0);
  CHECK(made.json["rank"] == 11);
  CHECK(read_files(made.out.path()) == read_files(expected.out.path()));
  CHECK(read_files(folder) == before);
  CHECK(list_files(temp.path()).empty());
}

TEST_CASE("a database's write-ahead log is part of it, also compressed or behind a link") {
  const Scratch folder;
  const Path database = write_interrupted(folder / "run", "msprof_1.db",
                                          std::string("pragma journal_mode = wal;") + made_database);
  const Path log = folder / "run/msprof_1.db-wal";
  REQUIRE(std::filesystem::file_size(log) > std::filesystem::file_size(database));
  check_as_made(database, folder / "run");
  check_as_made(folder / "run", folder / "run");
  std::filesystem::create_symlink(database, folder / "link.db");
  check_as_made(folder / "link.db", folder / "run");
  CHECK(contains(CaptureRun(log).result.err, "journal of an SQLite database"));
  CHECK(contains(run({database, "-o", folder / "out"}, {.env = {"TMPDIR=/nonexistent"}}).err, "--temp-dir"));

  const std::string whole = read_file(log);
  write_file(log, whole.substr(0, whole.size() - 100));
  CHECK(CaptureRun(database).json["problems"] == Json{{"damaged_database", 1}});
  write_file(log, whole);
  REQUIRE(run_command({"gzip", database, log}).status == 0);
  check_as_made(folder / "run", folder / "run");
}

TEST_CASE("a batch is resumed when only a database's log has changed") {
  const Scratch folder;
  const std::string sql = std::string("pragma journal_mode = wal;") + made_database;
  write_interrupted(folder / "run", "msprof_1.db", sql);
  const Strings resume{folder / "run", "-o", folder / "out", "--resume"};
  CHECK(contains(run(resume).out, "1 converted"));
  CHECK(contains(run(resume).out, "1 up to date"));
  write_interrupted(folder / "later", "msprof_1.db", sql + "delete from MEMORY_RECORD");
  write_file(folder / "run/msprof_1.db-wal", read_file(folder / "later/msprof_1.db-wal"));
  CHECK(contains(run(resume).out, "1 converted"));
}

TEST_CASE("a database's hot journal is rolled back") {
  const Scratch folder;
  const Path database = write_interrupted(folder.path(), "msprof_1.db", std::string(made_database) + R"sql(
    pragma cache_size = 1; begin; delete from TASK; create table filling(x);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 200)
    insert into filling select zeroblob(3000) from n)sql");
  check_as_made(database, folder.path());
  std::filesystem::remove(folder / "msprof_1.db-journal");
  CHECK(CaptureRun(database).json["spans"] != 3);
}

TEST_CASE("analysis.db has its log too") {
  const Scratch folder;
  const Path output = folder / "a_ascend_pt/ASCEND_PROFILER_OUTPUT";
  write_interrupted(output, "analysis.db", R"sql(pragma journal_mode = wal;
    create table StepTraceTime(step, computing, communication_not_overlapped, overlapped, free, bubble);
    insert into StepTraceTime values ('7', 100, 20, 0, 5, 0))sql");
  for (int pass = 0; pass < 2; ++pass) {
    const CaptureRun made(folder / "a_ascend_pt");
    REQUIRE(made.result.status == 0);
    CHECK(contains(made.rows("step_trace_time.csv").at(0), "7,100,20"));
    run_command({"gzip", output / "analysis.db"});
  }
}

TEST_CASE("a compressed database is read, named or found") {
  for (const auto& [tool, ending] : {std::pair("gzip", ".gz"), std::pair("zstd --rm", ".zst")}) {
    const Scratch folder;
    const Path database = write_database(
        folder / "a_ascend_pt/ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_11.db", made_database);
    REQUIRE(run_shell(fmt::format("{} '{}'", tool, database.string())).status == 0);
    const Path compressed = database.string() + ending;
    check_as_made(folder.path(), folder.path());
    check_as_made(compressed, folder.path());
    std::filesystem::resize_file(compressed, std::filesystem::file_size(compressed) - 3);
    CHECK(contains(CaptureRun(compressed).result.err, compressed.string() + ": the "));
  }
}

TEST_CASE("STRING_IDS without a key is not searched once for each name" * needs_native_run()) {
  const Scratch folder;
  const std::string sql = std::string(made_database) + R"sql(
    with recursive n(i) as (select 100 union all select i + 1 from n where i < 40099)
    insert into STRING_IDS select i, 'call' || (i % 50) from n;
    insert into PYTORCH_API select 400000 + id * 10, 400005 + id * 10, 1, null, id, null, 1 from STRING_IDS where id >= 100;)sql";
  const CaptureRun keyed(write_database(folder / "keyed.db", sql));
  const Path keyless = write_database(folder / "keyless.db", sql + R"sql(
    create table copy as select * from STRING_IDS; drop table STRING_IDS; alter table copy rename to STRING_IDS)sql");
  CHECK(run({keyless, "-o", folder / "out", "--strict"}, {.limits = {"--cpu=10"}}).status == 0);
  CHECK(read_files(folder / "out") == read_files(keyed.out.path()));
}

TEST_CASE("at Level0 the database is the timeline, as only it has CANN's calls") {
  const Scratch folder;
  const Path output = folder / "ASCEND_PROFILER_OUTPUT";
  std::filesystem::copy(made_capture(), folder.path(), std::filesystem::copy_options::recursive);
  const Path database = write_database(output / "ascend_pytorch_profiler_0.db", made_database);
  const auto reads_database = [&](const char* level) {
    write_file(folder / "profiler_info_0.json",
               Json{{"config", {{"experimental_config", {{"_profiler_level", level}}}}}}.dump());
    const std::vector<Path> files = capture::format().find(folder.path()).at(0).files;
    CHECK(files.front() == output / "kernel_details.csv");
    CHECK(std::ranges::count(files, database) + std::ranges::count(files, output / "trace_view.json") == 1);
    return std::ranges::count(files, database) == 1;
  };
  CHECK(reads_database("Level0"));
  CHECK_FALSE(reads_database("Level1"));
  std::filesystem::resize_file(database, std::filesystem::file_size(database) - 4096);
  CHECK_FALSE(reads_database("Level0"));
  write_database(database, std::string(made_database) + "delete from CANN_API");
  CHECK_FALSE(reads_database("Level0"));
}

}  // namespace
}  // namespace ada::test
