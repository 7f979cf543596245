#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tests/e2e/batch/batch_site.hpp"
#include "tests/stages/job/job_simulator.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/kernel_table.hpp"

namespace ada::test {
namespace {

Json merged_job(const Site& site, const Path& job) {
  site.succeed({job, "-o", "out", "-q"});
  return Json::parse(site.succeed({"merge", "out", "--json"}));
}

// In tenths of a microsecond.
std::vector<std::int64_t> late_column(const Site& site) {
  std::vector<std::int64_t> times;
  for (const std::string& cell : column(read_csv(site / "out/job_ranks.csv"), "late(us)"))
    times.push_back(std::llround(std::stod(cell) * 10));
  return times;
}

std::string unwrapped(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

// An all-reduce in a group that ends in 001, after computing since 1,000 µs.
void write_rank(const Site& site, int rank, int computing, int duration, const std::string& group = "") {
  const Path folder = fmt::format("job/rank{}_ascend_pt/ASCEND_PROFILER_OUTPUT", rank);
  site.write(folder / "kernel_details.csv",
             details_columns() + '\n' + add_row("1000", std::to_string(computing)) +
                 kernel_row("hcom_allReduce__001_0_1", "hcom_allReduce_", "HCCL",
                            std::to_string(1000 + computing), std::to_string(duration)));
  if (group.empty()) return;
  const Json times{{"Start Timestamp(us)", 1000 + computing}, {"Elapse Time(ms)", duration / 1e3}};
  Json ops;
  ops["step"]["collective"]["hcom_allReduce__001_0_1@" + group]["Communication Time Info"] = times;
  site.write(folder / "communication.json", ops.dump());
}

}  // namespace

TEST_CASE(
    "a job's folder gets its verdict in place of its ranks' tables, with or without -o, and --json stays a "
    "line a dump") {
  const Site site;
  write_rank(site, 0, 100, 500);
  write_rank(site, 1, 550, 50);
  const std::string verdict =
      "Rank 1 holds the job up: it was 450 µs late. It computed for 550 µs against 100 µs on rank 0, most "
      "of all in Add (+450 µs). ";
  const Result plain = site.run({"job"});
  CHECK(contains(unwrapped(plain.out), verdict));
  CHECK(lines(plain.out).size() < 20);
  CHECK(contains(plain.err, "not known beyond the last three digits"));
  CHECK(contains(unwrapped(site.succeed({"job", "-o", "out"})), verdict));
  CHECK(contains(unwrapped(site.succeed({"job", "-o", "out", "--resume"})), verdict));
  CHECK(unwrapped(site.succeed({"merge", "out"})).starts_with(verdict));
  CHECK(json_lines(site.succeed({"job", "--json"})).size() == 2);
  CHECK_FALSE(contains(site.succeed({"job", "-o", "part", "--shard=0/2"}), "holds the job up"));
  CHECK(column(read_csv(site / "out/job_ranks.csv"), "busy(us)") == Strings{"100.0", "550.0"});
  CHECK(column(read_csv(site / "out/job_ranks.csv"), "waited(us)") == Strings{"450.0", "0.0"});

  site.write_job(3, 2);
  CHECK(contains(site.succeed({"logs"}), "Rank 2 is the straggler"));
}

TEST_CASE("groups that end in the same digits are kept apart, and a damaged file costs only its groups") {
  const Site site;
  for (const int rank : {0, 1}) write_rank(site, rank, 100, 900, "5001");
  for (const int rank : {2, 3}) write_rank(site, rank, 900, 100, "6001");
  const Json job = merged_job(site, "job");
  CHECK(job["straggler"].is_null());
  CHECK(job["warnings"].empty());
  CHECK(late_column(site) == std::vector<std::int64_t>(4, 0));

  site.write("job/rank3_ascend_pt/ASCEND_PROFILER_OUTPUT/communication.json", R"({"step": {)");
  const Result result = site.run({"job", "-o", "out", "--resume"});
  CHECK(result.status == 0);
  CHECK(contains(result.out, "1 converted, 3 up to date"));
  CHECK(contains(result.err, "communication.json is ignored from its fault on: it is cut short"));
  CHECK(site.run({"job", "--strict"}).status == 3);
}

TEST_CASE("a rank with only the vendor's totals gets its verdict from them") {
  const Site site;
  write_rank(site, 1, 550, 50, "5001");
  site.shell("rm job/rank1*/*/kernel_details.csv");
  CHECK_FALSE(contains(site.run({"job/rank1_ascend_pt"}).out, "Computing"));

  site.write("job/rank1_ascend_pt/ASCEND_PROFILER_OUTPUT/step_trace_time.csv",
             "Step,Computing,Communication(Not Overlapped),Overlapped,Free\n1,550.0,50.0,10,400\n");
  for (const char* flag : {"--step=1", "--from=900us"}) {
    const std::string text = site.run({"job/rank1_ascend_pt", flag}).out;
    for (const char* line : {"The step takes 1 ms", "550 µs   55%", "400 µs   40%", "50 µs  5.0%"})
      CHECK(contains(text, line));
  }
  const Result absent = site.run({"job/rank1_ascend_pt", "--step=2"});
  CHECK(absent.status == 1);
  CHECK(contains(absent.err, "no step that --step names"));
}

TEST_CASE("a rank with only the vendor's totals takes part, and one with only raw data is missing") {
  const Site site;
  write_rank(site, 0, 100, 500, "5001");
  write_rank(site, 1, 550, 50, "5001");
  site.shell("rm job/rank1*/*/kernel_details.csv");
  site.write("job/rank1_ascend_pt/ASCEND_PROFILER_OUTPUT/step_trace_time.csv",
             "Step,Computing,Communication(Not Overlapped),Overlapped,Free\n,550.0,50.0,0,0\n");
  const Json straggler = merged_job(site, "job")["straggler"];
  CHECK(straggler["rank"] == 1);
  CHECK(straggler["late_us"] == 450);
  CHECK(straggler["busy_us"] == 550);

  site.write("job/rank2_ascend_pt/FRAMEWORK/torch.op_range", "");
  site.write("job/rank2_ascend_pt/PROF_000001_1/host/data/all_file.complete", "");
  CHECK(site.run({"job", "-o", "out"}).status == 1);
  const Result merged = site.run({"merge", "out", "--json"});
  CHECK(merged.status == 1);
  CHECK(contains(Json::parse(merged.out)["missing_inputs"].dump(), "rank2_ascend_pt"));
}

TEST_CASE("a filter that hides tasks gives no verdict on the job, and says so") {
  const Site site;
  site.succeed({fixture("jobs/slow"), "-o", "out", "--op=Softmax"});
  const Json job = Json::parse(site.succeed({"merge", "out", "--json"}));
  CHECK(job["filter"] == "--op Softmax");
  CHECK(job["verdict"]["diagnosis"] == "unsure");
  CHECK(contains(job["verdict"]["text"].get<std::string>(),
                 "cannot tell which rank holds the job up, because --op Softmax"));
  CHECK(contains(read_file(site / "out/job_report.html"), "--op Softmax"));
  CHECK(contains(site.succeed({fixture("jobs/slow"), "-o", "out", "--op=MatMul"}),
                 "Within --op MatMul: Rank 2 is the straggler"));
  CHECK(contains(site.succeed({fixture("jobs/slow"), "-o", "out", "--step=12"}), "Rank 2 holds the job up"));
}

TEST_CASE("a rank whose totals a filter cannot cut is left out of the job") {
  const Site site;
  for (const int rank : {0, 1, 2}) write_rank(site, rank, 100, 500, "5001");
  site.shell("rm job/rank1*/*/kernel_details.csv");
  site.write("job/rank1_ascend_pt/ASCEND_PROFILER_OUTPUT/step_trace_time.csv",
             "Step,Computing,Communication(Not Overlapped),Overlapped,Free\n,100.0,500.0,0,0\n");
  for (const char* filter : {"--from=50us", "--min-duration=200us"}) {
    REQUIRE(site.run({"job", "-o", "out", filter}).status == 0);
    const Json job = Json::parse(site.succeed({"merge", "out", "--json"}));
    CHECK(job["straggler"].is_null());
    CHECK(contains(job["verdict"]["remarks"].dump(), "Left out: rank 1."));
    CHECK(column(read_csv(site / "out/job_ranks.csv"), "rank") == Strings{"0", "2"});
  }
}

TEST_CASE("a job's text fits 40 lines for any number of ranks") {
  const Site site;
  for (int rank = 0; rank < 60; ++rank)
    write_rank(site, rank, rank == 7 ? 550 : 100, rank == 7 ? 50 : 500, "5001");
  CHECK(lines(site.succeed({"job", "-o", "out"})).size() <= 40);
  CHECK(lines(site.succeed({"merge", "out"})).size() <= 40);
  CHECK(lines(site.succeed({"merge", "out", "--top=60"})).size() > 60);
  CHECK(contains(site.succeed({"merge", "out", "--all-tables"}), "Groups in which rank 7 was late"));
}

TEST_CASE("simulated captures give their fault, and the same reports for any number of shards") {
  const Site site;
  const SimulatedJob made = simulate_job(5, Fault::slow_kernels);
  write_captures(made, site / "job");
  const Json job = merged_job(site, "job");
  CHECK(job["straggler"]["rank"] == made.culprits[0]);
  CHECK(job["straggler"]["cause"] == "computing");
  CHECK(job["straggler"]["diagnosis"] == "slow_card");
  CHECK(job["straggler"]["computing"][0]["name"] == "MatMul");
  CHECK(job["world_size"] == made.ranks.size());
  site.shell(
      "for i in 2 0 1; do $ADA_PA -q job -o shards --shard $i/3; done; $ADA_PA merge shards --memory 8M");
  CHECK(site.reports("shards") == site.reports("out"));
}

TEST_CASE("state of version 1 merges, and says that it cannot name a late rank") {
  const Site site;
  site.shell("mkdir out; cp -r '" + fixture("batch-v1/kernel-state").string() + "' out/.ada-pa");
  const Json job = Json::parse(site.succeed({"merge", "out", "--json"}));
  CHECK(job["ranks"] == 2);
  CHECK(job["straggler"].is_null());
  CHECK(contains(job["verdict"]["text"].get<std::string>(), "without its collectives"));
  CHECK(column(read_csv(site / "out/job_ranks.csv"), "compute(us)") == Strings{"100.0", "500.0"});
}

TEST_CASE("state of version 2 merges to the reports that its release gave") {
  const Site site;
  site.shell("mkdir out; cp -r '" + fixture("batch-v2/state").string() + "' out/.ada-pa");
  const Json straggler = Json::parse(site.succeed({"merge", "out", "--json"}))["straggler"];
  CHECK(straggler["rank"] == 2);
  CHECK(straggler["late_us"] == 8832);
  CHECK(straggler["diagnosis"] == "unsure");  // it holds no shapes
  for (const std::string name : {"job_summary.csv", "job_ops.csv", "job_ranks.csv", "job_steps.csv"})
    CHECK(read_file(site / "out" / name) == read_file(fixture("batch-v2") / name));
}

TEST_CASE("a job's page leads with the verdict, and shows steps and slow links" * needs_browser()) {
  const Site site;
  const SimulatedJob made = simulate_job(5, Fault::slow_link);
  write_captures(made, site / "job");
  const Json job = merged_job(site, "job");
  CHECK(job["verdict"]["kind"] == "link");
  const Json page = in_browser(site / "out/job_report.html", R"js(
    const seen = {first: texts("section h2")[0]};
    await tabTo(".rank-steps canvas");
    seen.step = tipLines().slice(1).map((line) => line.split(" ")[0]);
    await tabTo(`.link-map canvas[data-from="${data[0].details.slow_links[0].from}"]`);
    seen.link = tipLines()[0];
    await press("Escape");
    seen.faults = [...await accessibilityFaults(), ...await layoutFaults()];
    return seen)js");
  CHECK(page["first"] == job["verdict"]["text"]);
  CHECK(page["step"] == Json{"computing", "exchanges", "transfer", "waiting", "idle", "late"});
  CHECK(page["link"] == fmt::format("rank {} to rank {}: slow", job["slow_links"][0]["from"].dump(),
                                    job["slow_links"][0]["to"].dump()));
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("the late rank of real jobs" * needs_samples()) {
  const Site site;
  SUBCASE("Level0") {
    const Json straggler = merged_job(site, sample("captures/job-level0"))["straggler"];
    CHECK(straggler["rank"] == 1);
    CHECK(straggler["diagnosis"] == "unsure");
    CHECK(late_column(site) == std::vector<std::int64_t>{44, 169'156});
  }
  SUBCASE("Level1, where both wait for a rank that was not captured") {
    const Json job = merged_job(site, sample("captures/job-level1"));
    CHECK(job["straggler"]["rank"] == 1);
    CHECK(late_column(site) == std::vector<std::int64_t>{57, 56'223});
    CHECK(job["warnings"].empty());
    // All four collectives were queued before rank 5 reached the first, so it may only have started later.
    CHECK(job["verdict"]["culprit"].is_null());
    CHECK(contains(job["verdict"]["remarks"].dump(), "96.15 ms for rank 5, which was not captured"));
    CHECK(job["waited_for"][0]["rank"] == 5);
    CHECK(job["waited_for"][0]["captured"] == false);
    CHECK(std::lround(job["waited_for"][0]["wait_us"].get<double>() / 1000) == 102);
  }
  SUBCASE("two pipeline stages, of which two ranks have no kernel table") {
    const Json job = merged_job(site, sample("captures/job-pipeline"));
    CHECK(job["straggler"]["rank"] == 3);
    CHECK(job["straggler"]["nearly_as_late"] == Json{2});
    CHECK(job["straggler"]["diagnosis"] == "heavy_stage");
    CHECK(job["verdict"]["culprit"] == "stage 1");
    CHECK(contains(job["verdict"]["text"].get<std::string>(),
                   "The extra time is in the LM head and the loss."));
    CHECK(contains(job["verdict"]["remarks"].dump(), "those of rank 2 stand in"));
    CHECK(job["stages"][1]["ranks"] == Json{2, 3});
    CHECK(std::lround(job["stages"][0]["bubble_us"].get<double>() / 1000) == 317);
    CHECK(job["straggler"]["cause"] == "computing");
    CHECK(late_column(site) == std::vector<std::int64_t>{1'689'523, 1'600'371, 3'163'438, 3'442'383});
  }
  SUBCASE("databases, whose groups and links are in analysis.db") {
    const Json job = merged_job(site, sample("captures/db-level1"));
    CHECK(job["unmatched"] == 0);
    CHECK(job["warnings"].empty());
    CHECK(read_csv(site / "out/job_links.csv").size() == 1 + 14);
  }
}

}  // namespace ada::test
