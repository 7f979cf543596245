#include "tests/e2e/batch/batch_site.hpp"
#include "tests/support/browser.hpp"

namespace ada::test {
namespace {

Json merged(const Site& site) { return Json::parse(site.succeed({"merge", "out", "--json"})); }

Strings ranks_column(const Site& site, std::string_view name) {
  return column(read_csv(site / "out/job_ranks.csv"), name);
}

}  // namespace

TEST_CASE("merge names the straggler by busy time, without the logs") {
  const Site site;
  site.write_job(12, 10);
  site.succeed({"logs", "-o", "out"});
  site.shell("rm -r logs");
  CHECK(contains(site.succeed({"merge", "out"}), "Straggler: rank 10 (10/train.log)"));

  const Json job = merged(site);
  CHECK(job["median"]["rank"] == 5);
  CHECK(job["straggler"]["busy_us"] == 65.01);
  REQUIRE(job["straggler"]["changes"].size() == 1);  // not the shorter wait
  CHECK(job["straggler"]["changes"][0]["op"] == "[MatMul]");
  CHECK(job["straggler"]["changes"][0]["change_us"] == 40.005);
  CHECK(ranks_column(site, "wall(us)") == Strings(12, "100.0"));
  CHECK(ranks_column(site, "tiling(us)")[10] == "60.01");
}

TEST_CASE("even ranks have no straggler") {
  const Site site;
  site.write_job(4);
  site.succeed({"logs", "-o", "out"});
  CHECK(merged(site)["straggler"].is_null());
  CHECK(contains(site.succeed({"merge", "out"}), "No rank stands out"));
}

TEST_CASE("the merged summary and ops equal those of one log with all the spans") {
  const Site site;
  std::string all;
  for (int rank = 0; rank < 5; ++rank) {
    GeLog log;
    for (Nanos call = 0; call < 100; ++call) {
      const Nanos at = ((rank * 100) + call) * millisecond;
      log.span("=Op," + std::to_string(call % 3), call % 2 == 0 ? "Tiling" : "OpExecute", at,
               at + 1 + (call * call * (rank + 1)));
    }
    site.write("logs/rank" + std::to_string(rank) + ".log", log.dump());
    all += log.records();
  }
  site.write("all.log", all);
  site.shell("$ADA_PA -q all.log --reporter=ops && $ADA_PA -q logs -o out && $ADA_PA merge out");
  CHECK(read_file(site / "out/job_summary.csv") == read_file(site / "all_summary_0.csv"));
  CHECK(read_file(site / "out/job_ops.csv") == read_file(site / "all_ops_0.csv"));
}

TEST_CASE("merge gives the same for any number of shards, and names those that are missing") {
  const Site site;
  site.write_job(10, 3);
  site.shell(
      "$ADA_PA -q logs -o one && $ADA_PA merge one; for i in 3 0 1; do $ADA_PA -q logs -o out --shard $i/4; "
      "done");

  const Result partial = site.run({"merge", "out", "--json"});
  CHECK(partial.status == 1);
  CHECK(contains(partial.err, "shard 2 of 4"));
  CHECK(contains(partial.err, "6/train.log: not converted"));
  CHECK(Json::parse(partial.out)["missing_shards"] == Json{2});
  CHECK(ranks_column(site, "rank") == Strings{"0", "1", "3", "4", "5", "7", "8", "9"});

  site.shell("for i in 0 1 2; do $ADA_PA -q logs -o out --shard $i/3 --resume; done; $ADA_PA merge out");
  CHECK(site.reports("out") == site.reports("one"));
}

TEST_CASE("merge names failed inputs, and leaves out those of other options or an earlier batch") {
  const Site site;
  site.write_job(4);
  site.shell(
      "$ADA_PA -q logs -o out; rm -r logs/3; gzip logs/1/train.log; truncate -s 60 logs/1/train.log.gz");
  CHECK(site.run({"logs", "-o", "out", "--resume"}).status == 1);
  const Result result = site.run({"merge", "out"});
  CHECK(result.status == 1);
  CHECK(contains(result.err, "the gzip stream is cut short"));
  CHECK(contains(result.err, "1 input of an earlier batch"));
  CHECK(ranks_column(site, "rank") == Strings{"0", "2"});

  site.succeed({"logs", "-o", "out", "--op=Add", "--shard=0/3"});
  CHECK(contains(site.run({"merge", "out"}).err, "2/train.log: converted with other options"));
}

TEST_CASE("a label gives the rank before the path does") {
  const Site site;
  site.write("logs/node0.log",
             labelled("[rank4]:", step_dump(0)) + labelled("[rank5]:", step_dump(0, 70 * microsecond)));
  site.write("logs/node1.log", labelled("[rank6]:", step_dump(0)));
  site.succeed({"logs", "-o", "out"});
  const Json straggler = merged(site)["straggler"];
  CHECK(straggler["rank"] == 5);
  CHECK(straggler["changes"][0]["change_us"] == 50);
  CHECK(ranks_column(site, "rank") == Strings{"4", "5", "6"});
}

TEST_CASE("state that is newer, corrupt or absent is refused") {
  const Site site;
  site.write_job(2);
  const auto refusal = [&](const std::string& damage) {
    site.shell("rm -rf out; $ADA_PA -q logs -o out; cd out/.ada-pa; " + damage);
    const Result result = site.run({"merge", "out"});
    CHECK(result.status == 1);
    CHECK_FALSE(std::filesystem::exists(site / "out/job_ops.csv"));
    return result.err;
  };
  CHECK(contains(refusal("rm manifest"), "no batch has written to out"));
  CHECK(contains(refusal("sed -i s/MatMul/MatMuk/ *.record"),
                 ".record: the batch state is corrupt: a checksum is wrong"));
  CHECK(contains(refusal("sed -i '1s/4/5/' *.record"), "a newer ada-pa"));
  CHECK(contains(refusal("sed -i '1s/4/5/' manifest"), "a newer ada-pa"));
  CHECK(contains(site.run({"logs", "-o", "out", "--resume"}).err, "a newer ada-pa"));
}

TEST_CASE("state of version 1 still merges") {
  const Site site;
  site.shell("mkdir out; cp -r '" + fixture("batch-v1/state").string() + "' out/.ada-pa");
  const Result result = site.run({"merge", "out", "--json"});
  const Json job = Json::parse(result.out);
  CHECK(job["straggler"]["rank"] == 2);
  CHECK(job["missing_inputs"][0]["input"] == "3/train.log.gz");
  CHECK(job["skipped"] == Json{"notes.txt"});
  for (const std::string name : {"job_summary.csv", "job_ops.csv", "job_ranks.csv"}) {
    const Rows expected = read_csv(fixture("batch-v1") / name);
    const Rows now = read_csv(site / "out" / name);
    for (const std::string& title : expected.front()) CHECK(column(now, title) == column(expected, title));
  }
}

TEST_CASE("the heat map keeps a straggler visible among 4,096 ranks" * needs_browser()) {
  const Site site;
  std::string log;
  for (int rank = 0; rank < 4096; ++rank)
    log += labelled(std::to_string(rank) + ": ", step_dump(0, (rank == 3001 ? 60 : 20) * microsecond));
  site.write("logs/<b>.log", log);
  site.shell("$ADA_PA -q logs -o out --reporter=summary && $ADA_PA merge out");
  CHECK(std::filesystem::file_size(site / "out/job_report.html") < 400'000);

  const Json page = in_browser(site / "out/job_report.html", R"(
    const strip = (line) => one(`canvas[data-line=${line}]`);
    const coloured = (line) => [...strip(line).getContext("2d").getImageData(0, 0, strip(line).width, 1).data]
      .flatMap((value, i) => (i % 4 === 3 && value > 0 ? [i >> 2] : []));
    const wide = {tiling: coloured("tiling"), shape: coloured("shape"), overflows: document.body.scrollWidth > innerWidth};
    const box = strip("tiling").getBoundingClientRect();
    strip("tiling").dispatchEvent(new MouseEvent("click", {clientX: box.left + box.width * 93.5 / 128}));
    return {...wide, opened: coloured("tiling"), tile: texts(".tile")[0]};)");
  CHECK(page["tiling"] == Json{3001 / 32});
  CHECK(page["shape"].empty());
  CHECK(page["opened"] == Json{3001 % 32});
  CHECK(page["overflows"] == false);
  CHECK(contains(page["tile"].get<std::string>(), "rank 3001<b>.log"));
}

TEST_CASE("kernel tables from one folder keep their reports apart" * needs_samples()) {
  const Site site;
  const std::string table =
      read_file(sample("kernels/job-level1/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"));
  for (const auto* name : {"a.csv", "b.csv"}) site.write(name, table);
  site.succeed({"a.csv", "b.csv", "-o", "out", "--reporter=op-statistic"});
  const Site::Files reports = site.reports("out");
  CHECK(reports.size() == 2);
  for (const std::string folder : {"a", "b"}) CHECK(reports.contains(folder + "/op_statistic.csv"));
}

TEST_CASE("a batch finds MindSpore's captures at any depth, and merges one format" * needs_samples()) {
  const Site site;
  site.write_job(2);
  site.shell("cp -r '" + sample("step-trace/JOB3").string() + "' '" + sample("cpu-ops/linear-net").string() +
             "' logs/0; chmod -R u+w logs");
  site.write("logs/0/linear-net/profiler/other.txt", step_dump(0));
  CHECK(contains(site.succeed({"logs", "-o", "out"}), "4 inputs: 4 converted\n"));
  CHECK(merged(site)["format"] == "ge");
  CHECK(merged(site)["warnings"].size() == 2);
  CHECK(site.run({"merge", "out", "--format=other"}).status == 2);
}

TEST_CASE("kernel captures merge by their own ranks" * needs_samples()) {
  const Site site;
  site.succeed({sample("kernels/job-level1"), "-o", "out"});
  CHECK(merged(site)["side"] == "device");
  CHECK(ranks_column(site, "rank") == Strings{"0", "1"});
}

}  // namespace ada::test
