#include <fmt/core.h>

#include "tests/e2e/batch/batch_site.hpp"
#include "tests/support/json.hpp"
#include "tests/support/kernel_table.hpp"

namespace ada::test {
namespace {

Json merged_case(const Site& site, const Path& job) {
  site.succeed({job, "-o", "out", "-q"});
  return Json::parse(site.succeed({"merge", "out", "--json"}));
}

// "<name>: <ranks>, late <rank>" for each.
Strings job_outlines(const Json& merged) {
  Strings outlines;
  for (const Json& job : merged["jobs"]) {
    outlines.push_back(fmt::format("{}: {}, late {}", job["name"].get<std::string>(), job["ranks"].dump(),
                                   job["straggler"].is_null() ? "none" : job["straggler"]["rank"].dump()));
  }
  return outlines;
}

}  // namespace

TEST_CASE("rounds, roles and instances in one folder each get a verdict, and no time is summed across them") {
  const Site site;
  SUBCASE("rounds") {
    const Json merged = merged_case(site, fixture("job-cases/twice_slow"));
    CHECK(job_outlines(merged) == Strings{"round 1: [0,1,2,3], late none", "round 2: [0,1,2,3], late 2"});
    CHECK(merged["straggler"]["late_us"] == 4000);
    CHECK(column(read_csv(site / "out/job1_ranks.csv"), "busy(us)") == Strings(4, "8000.0"));
    CHECK(column(read_csv(site / "out/job_ranks.csv"), "busy(us)")[2] == "12000.0");
    CHECK(contains(site.succeed({fixture("job-cases/twice_slow"), "-o", "out"}),
                   "== round 2 ==\nRank 2 holds"));
  }
  SUBCASE("roles") {
    CHECK(job_outlines(merged_case(site, fixture("job-cases/roles"))) ==
          Strings{"actor_update: [0,1,2,3], late 1", "rollout: [0,1,2,3], late 0"});
  }
  SUBCASE("prefill and decode") {
    CHECK(job_outlines(merged_case(site, fixture("job-cases/pd"))) ==
          Strings{"decode: [0,1,2,3], late none", "prefill: [0,1], late none"});
  }
}

TEST_CASE("reruns are not ranks") {
  const Site site;
  site.write("runs/20240418065011/kernel_details.csv", details_columns() + '\n' + add_row("1000", "10"));
  site.write("runs/20240418065354/kernel_details.csv", details_columns() + '\n' + add_row("9000", "90"));
  const std::string text = site.succeed({"runs"});
  CHECK(contains(text, "separate runs"));
  CHECK_FALSE(contains(text, "straggler"));
  CHECK(job_outlines(merged_case(site, "runs")) ==
        Strings{"20240418065011: [], late none", "20240418065354: [], late none"});
}

TEST_CASE("a rank whose table has no steps is compared with those that have") {
  const Json merged = merged_case(Site(), fixture("job-cases/idle_dp"));
  CHECK(merged["straggler"]["rank"] == 2);
  CHECK(merged["unmatched"] == 0);
}

TEST_CASE("ranks that wait inside an exchange show the rank whose experts are hot") {
  const Json straggler = merged_case(Site(), fixture("job-cases/moe_job"))["straggler"];
  CHECK(straggler["rank"] == 2);
  CHECK(straggler["diagnosis"] == "more_work");
  CHECK(straggler["computing"][0]["name"] == "GroupedMatmul");
  CHECK(straggler["time"]["computing_us"] == straggler["compared_time"]["computing_us"]);
}

TEST_CASE("an exchange is found by its behaviour, whatever the kernels are called") {
  const Site site;
  for (const char* renaming :
       {"s/MoeDistributeCombineV2/Zork/g", "s/MoeDistribute/Zork/g; s/GroupedMatmul/Quux/g",
        "s/MoeDistributeCombineV2/ZorkAttn/g; s/GroupedMatmul/Quux/g",
        "s/MoeDistributeCombineV2/ZorkMatMul/g; s/hcom_allReduce/Quux/g"}) {
    CAPTURE(renaming);
    site.shell(fmt::format("rm -rf job out; cp -r '{}' job; sed -i '{}' job/*/*/kernel_details.csv",
                           fixture("job-cases/moe_job").string(), renaming));
    const Json merged = merged_case(site, "job");
    CHECK(merged["verdict"]["text"].get<std::string>().starts_with(
        "Rank 2 holds the job up: it was 4.8 ms late"));
    CHECK(contains(merged["verdict"]["remarks"].dump(), "counts as an exchange"));
  }
  site.shell("rm -r job/rank[03]* out");
  CHECK(merged_case(site, "job")["verdict"]["culprit"] == "rank 2");
}

TEST_CASE("a rank that has less work, and waits longer in an unknown kernel, is not blamed") {
  const Site site;
  for (int rank = 0; rank < 4; ++rank) {
    const int work = rank == 2 ? 100 : 900;
    site.write(
        fmt::format("job/rank{}_ascend_pt/kernel_details.csv", rank),
        details_columns() + '\n' + kernel_row("Quux", "Quux", "AI_CORE", "1000", std::to_string(work)) +
            kernel_row("Zork", "Zork", "AI_CORE", std::to_string(1000 + work), std::to_string(1000 - work)));
  }
  CHECK(merged_case(site, "job")["verdict"]["culprit"] != "rank 2");
}

TEST_CASE("ranks that only began later are passed over with the reason, and a cause is not called a place") {
  const Json verdict = merged_case(Site(), fixture("job-cases/late_start"))["verdict"];
  CHECK(verdict["culprit"] == "rank 5");
  CHECK(contains(verdict["remarks"].dump(), "(ranks 2, 6, 7), but only at their first collective"));
  CHECK(contains(verdict["text"].get<std::string>(), "came after its kernels were launched"));
  CHECK_FALSE(contains(verdict["text"].get<std::string>(), "host is slow"));
}

TEST_CASE("a transfer over RDMA blames nobody") {
  const Json merged = merged_case(Site(), fixture("job-cases/rdma_job"));
  CHECK(merged["straggler"].is_null());
  CHECK(merged["verdict"]["kind"] == "none");
}

TEST_CASE("sends and receives pair across three stages whose clocks differ, and give each its bubble") {
  const Json merged = merged_case(Site(), fixture("jobs/pipeline"));
  CHECK(merged["unmatched"] == 0);
  CHECK(merged["verdict"]["culprit"] == "stage 2");
  CHECK(contains(merged["findings"].dump(), "Stage 1 waits 6.203 ms for other stages"));
  std::vector<double> bubbles;
  for (const Json& stage : merged["stages"]) bubbles.push_back(stage["bubble_us"]);
  CHECK(bubbles ==
        std::vector<double>{3167, 6203, 4112});  // each op's time beyond the 100 µs of its transfer
}

TEST_CASE("a cut analysis.db is a counted problem" * needs_samples()) {
  const Site site;
  site.shell("cp -r '" + sample("captures/db-level1/rank0_ascend_pt").string() +
             "' rank0_ascend_pt; chmod -R u+w .; truncate -s 9000 rank0*/*/analysis.db");
  const Result result = site.run({"rank0_ascend_pt", "--strict", "--json"});
  CHECK(result.status == 3);
  CHECK(Json::parse(result.out)["problems"].contains("damaged_job_files"));
}

}  // namespace ada::test
