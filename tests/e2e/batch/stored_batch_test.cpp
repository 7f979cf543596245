#include "tests/e2e/batch/batch_site.hpp"
#include "tests/support/json.hpp"

namespace ada::test {
namespace {

// Merges a batch that version 1.1 stored. Every column that it wrote must come out the same.
Json merge_version_3(const Path& name) {
  const Site site;
  const Path stored = fixture("batch-v3") / name;
  REQUIRE(read_file(stored / "state/manifest").starts_with("ada-pa batch 3\n"));
  site.shell("mkdir out; cp -r '" + (stored / "state").string() + "' out/.ada-pa");
  Json job = Json::parse(site.succeed({"merge", "out", "--json"}));
  for (const char* report :
       {"job_summary.csv", "job_ops.csv", "job_ranks.csv", "job_steps.csv", "job_links.csv"}) {
    CAPTURE(report);
    const Rows expected = read_csv(stored / report);
    const Rows now = read_csv(site / "out" / report);
    for (const std::string& title : expected.front()) CHECK(column(now, title) == column(expected, title));
  }
  return job;
}

}  // namespace

TEST_CASE("state of version 3 merges to the reports that its release gave") {
  const Json straggler = merge_version_3("slow")["straggler"];
  CHECK(straggler["rank"] == 2);
  CHECK(straggler["late_us"] == 8832);
}

TEST_CASE("state of version 3 keeps its shapes and its pipeline stages") {
  const Json job = merge_version_3("pipeline");
  CHECK(job["straggler"]["diagnosis"] == "heavy_stage");
  CHECK(job["straggler"]["kernels"][0]["input_shapes"] == "4096,1024;1024,32000");
  CHECK(job["stages"][1]["bubble_us"] == 6203);
}

}  // namespace ada::test
