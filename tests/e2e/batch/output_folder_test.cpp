#include <fmt/core.h>

#include "tests/e2e/batch/batch_site.hpp"

namespace ada::test {
namespace {

std::string log_of_ranks(std::initializer_list<int> ranks) {
  std::string log;
  for (const int rank : ranks) log += labelled(fmt::format("[rank{}]:", rank), step_dump(0));
  return log;
}

void check_nothing_is_replaced(const Site& site, const Strings& arguments, const std::string& name) {
  const Site::Files before = read_files(site / "");
  const Result result = site.run(arguments);
  CHECK(result.status == 1);
  CHECK(contains(result.err, "will not overwrite " + name));
  CHECK(read_files(site / "") == before);
}

}  // namespace

TEST_CASE("reports of dumps that a log no longer has are removed") {
  const Site site;
  site.write("a.log", step_dump(0) + step_dump(1) + step_dump(2));
  site.write("b.log", step_dump(0));
  site.succeed({"b.log", "-o", "out"});
  const Site::Files of_other_log = site.reports("out");
  site.succeed({"a.log", "-o", "out", "--reporter=single-op", "--reporter=html"});

  site.write("a.log", step_dump(5));
  site.succeed({"a.log", "-o", "out", "--dump=0"});
  CHECK(site.summaries("out").size() >= 4);
  CHECK(site.run({"a.log", "-o", "out"}).err.empty());
  for (const char* log : {"a.log", "b.log"}) site.succeed({log, "-o", "fresh"});
  CHECK(site.reports("out") == site.reports("fresh"));

  site.write("a.log", "hello\n");
  CHECK(site.run({"a.log", "-o", "out"}).status == 1);
  CHECK(site.reports("out") == of_other_log);
}

TEST_CASE("a pipe removes the reports of an earlier pipe with the same ranks") {
  const Site site;
  const Strings arguments{"-", "-o", "out"};
  site.succeed(arguments, {.input = log_of_ranks({0, 1}) + log_of_ranks({0})});
  site.succeed(arguments, {.input = log_of_ranks({8})});
  site.succeed(arguments, {.input = log_of_ranks({0})});
  CHECK(site.summaries("out") == Strings{"stdin_rank0_summary_0.csv", "stdin_rank8_summary_0.csv"});
}

TEST_CASE("reports of ranks that a log no longer has are removed, and those of another node stay") {
  const Site site;
  site.write("node0/a.log", log_of_ranks({0, 1, 5}));
  site.write("node1/a.log", log_of_ranks({8}));
  for (const char* log : {"node0/a.log", "node1/a.log"}) site.succeed({log, "-o", "out"});
  site.write("node0/a.log", log_of_ranks({2}));
  site.succeed({"node0/a.log", "-o", "out"});
  CHECK(site.summaries("out") == Strings{"a_rank2_summary_0.csv", "a_rank8_summary_0.csv"});
}

TEST_CASE("reports from other reporters stay until the input or the filters change") {
  const Site site;
  site.write("a.log", step_dump(0));
  site.succeed({"a.log", "--reporter=html"});
  site.succeed({"a.log", "--reporter=sqlite"});
  CHECK(site.reports("").contains("a_report_0.html"));
  site.succeed({"a.log", "--op=Add"});
  CHECK(list_files(site / "") == Strings{"a.log", "a_op_stat_0.csv", "a_summary_0.csv", "a_tracing_0.json"});
}

TEST_CASE("a second capture removes the first one's tables, unless they were edited") {
  const Site site;
  const Strings second{fixture("raw_ascend_pt"), "-o", "out"};
  site.succeed({fixture("server"), "-o", "out"});
  REQUIRE(site.reports("out").contains("layer.csv"));
  site.succeed({fixture("raw_ascend_pt"), "-o", "fresh"});
  Site::Files expected = site.reports("fresh");
  REQUIRE_FALSE(expected.contains("layer.csv"));

  SUBCASE("as written") { CHECK(site.run(second).err.empty()); }
  SUBCASE("edited") {
    expected["layer.csv"] = read_file(append_file(site / "out/layer.csv", "my note"));
    CHECK(contains(site.run(second).err, "out/layer.csv is from an earlier run"));
  }
  CHECK(site.reports("out") == expected);
}

TEST_CASE("a capture removes the page of another with its stem, but not the reports of a log") {
  const Site site;
  site.write("kernel_details.log", step_dump(0));
  site.succeed({"kernel_details.log", "-o", "out"});
  site.succeed({fixture("server"), "-o", "out", "--reporter=html"});
  REQUIRE(site.reports("out").contains("kernel_details_report_0.html"));
  site.succeed({fixture("train_ascend_pt"), "-o", "out"});
  CHECK_FALSE(site.reports("out").contains("kernel_details_report_0.html"));
  CHECK(site.summaries("out") == Strings{"kernel_details_summary_0.csv"});
}

TEST_CASE("a new batch removes what merge wrote, and a batch that is up to date keeps it") {
  const Site site;
  site.write_job(3, 2);
  const Strings resume{"logs", "-o", "out", "--resume"};
  site.succeed(resume);
  site.succeed({"merge", "out"});
  const Site::Files merged = site.reports("out");
  site.succeed(resume);
  CHECK(site.reports("out") == merged);

  SUBCASE("an input changes") { site.write("logs/2/train.log", step_dump(0)); }
  SUBCASE("an input goes") { site.shell("rm -r logs/2"); }
  site.succeed(resume);
  for (const std::string& name : list_files(site / "out")) CHECK_FALSE(name.starts_with("job"));
}

TEST_CASE("merge removes the reports of a round that the batch no longer has") {
  const Site site;
  site.shell("cp -r '" + fixture("job-cases/twice_slow").string() + "' job");
  const std::string convert_and_merge = "$ADA_PA job -o out -q && $ADA_PA merge out -q";
  site.shell(convert_and_merge);
  REQUIRE(site.reports("out").contains("job1_ranks.csv"));
  site.shell("rm -r job/*121000000*; " + convert_and_merge);
  CHECK_FALSE(site.reports("out").contains("job1_ranks.csv"));
}

TEST_CASE("no command replaces a file that ada-pa did not write, or that was edited") {
  const std::vector<std::pair<Strings, std::string>> commands{
      {{"logs/0/train.log", "-o", "new"}, "new/train_summary_0.csv"},
      {{"logs/0/train.log", "-o", "new"}, "new/train_tracing_0.json"},
      {{"logs/0/train.log", "-o", "new", "--reporter=sqlite"}, "new/train_profile_0.sqlite"},
      {{fixture("train_ascend_pt"), "-o", "new"}, "new/op_statistic.csv"},
      {{"merge", "out"}, "out/job_summary.csv"},
      {{"merge", "out"}, "out/job_report.html"},
      {{"timeline", "logs", "-o", "job.pftrace"}, "job.pftrace"},
      {{"diff", "logs/0", "logs/1", "-o", "index.html"}, "index.html"}};
  for (const auto& command : commands) {
    const auto& [arguments, name] = command;
    CAPTURE(command.second);
    const Site site;
    site.write_job(2);
    site.succeed({"logs", "-o", "out"});
    site.write(name, name.ends_with(".html") ? "<!DOCTYPE html>\n<html lang=\"en\">\n<head>mine" : "mine");
    check_nothing_is_replaced(site, arguments, name);

    std::filesystem::remove(site / name);
    for (int round = 0; round < 2; ++round) site.succeed(arguments);
    std::string content = read_file(site / name);
    content[content.size() / 2] = '\x7F';
    site.write(name, content);
    check_nothing_is_replaced(site, arguments, name);
  }
}

TEST_CASE("reports of the Python tool, which have no receipt, are replaced") {
  const Site site;
  site.write("a.log", step_dump(0));
  site.succeed({"a.log", "-o", "fresh"});
  site.write("out/a_summary_0.csv", "event,count,avg(us),total(us),w-percent\r\n[Tiling],1,2.0,2.0,0\r\n");
  site.write("out/a_op_stat_0.csv", "name,event,duration(us)\r\n[Mul],[Tiling],2.0\r\n");
  site.write("out/a_tracing_0.json", R"([{"name": "[Mul]@[Tiling]", "ph": "X"}])");
  site.succeed({"a.log", "-o", "out"});
  CHECK(site.reports("out") == site.reports("fresh"));
}

TEST_CASE("reports without a receipt are replaced if they begin as ours do") {
  const Site site;
  const std::string commands =
      "$ADA_PA logs -o out --reporter=html --reporter=sqlite --reporter=perfetto && $ADA_PA merge out &&"
      "$ADA_PA timeline logs -o out/job.pftrace && $ADA_PA diff logs/0 logs/1 -o out/diff.html";
  site.write_job(2, 0);
  site.shell(commands + " && find out -name '*.ada-pa-files' -delete");
  site.write_job(2, 1);
  CHECK(contains(site.run({"logs", "-o", "out"}).err, "out/job_report.html is about an earlier batch"));
  site.shell(commands + " && mv out replaced && " + commands);
  CHECK(site.reports("replaced") == site.reports("out"));
}

TEST_CASE("device tables of version 1.1 are replaced or removed, with their marker files") {
  const Site site;
  site.shell("cp -r '" + fixture("batch-v3/tables").string() + "' out");
  REQUIRE(site.reports("out").contains("layer.csv"));
  for (const char* folder : {"out", "fresh"}) site.succeed({fixture("raw_ascend_pt"), "-o", folder});
  CHECK(site.reports("out") == site.reports("fresh"));
}

TEST_CASE("a damaged receipt removes nothing outside its folder") {
  const Site site;
  site.write("a.log", step_dump(0));
  site.succeed({"a.log", "-o", "out"});
  site.shell("cp out/a_summary_0.csv .; sed -i -z 's| a_summary| ../a_summary|' out/.a.ada-pa-files");
  site.write("a.log", step_dump(1, 30 * microsecond));
  site.succeed({"a.log", "-o", "out"});
  CHECK(std::filesystem::exists(site / "a_summary_0.csv"));
}

}  // namespace ada::test
