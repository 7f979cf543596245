#include <fmt/core.h>

#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "tests/e2e/batch/batch_site.hpp"
#include "tests/stages/job/job_simulator.hpp"
#include "tests/support/json.hpp"

// A job's stalls, and its one list of changes.
namespace ada::test {
namespace {

Json merge_with_stalls(const Site& site, const Path& job) {
  site.succeed({job, "-o", "out", "-q"});
  return Json::parse(site.succeed({"merge", "out", "--json"}));
}

// Ten steps of 650 ms on four ranks. `stalls` has the rank and the milliseconds for some steps; rank -1 is
// all.
void write_stalled_job(const Site& site, const std::map<int, std::pair<int, int>>& stalls) {
  for (int rank = 0; rank < 4; ++rank) {
    std::string table = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n";
    for (int step = 1, now = 1000; step <= 10; ++step) {
      const auto add = [&](const std::string& name, const char* type, const char* core, int time) {
        table += fmt::format("{},{},{},{},{}000,{}000\n", step, name, type, core, now, time);
        now += time;
      };
      const auto [stalled, length] = stalls.contains(step) ? stalls.at(step) : std::pair(0, 0);
      const bool is_own = stalled == rank || stalled < 0;
      add("MatMul", "MatMul", "AI_CORE", 400);
      now += is_own ? length : 0;
      add("Softmax", "Softmax", "AI_VECTOR_CORE", 230);
      add(fmt::format("hcom_allReduce__001_{}_1", step), "hcom_allReduce_", "HCCL",
          20 + (is_own ? 0 : length));
    }
    site.write(fmt::format("job/rank{}_ascend_pt/kernel_details.csv", rank), table);
  }
}

}  // namespace

TEST_CASE("three stalls on three ranks are the verdict, and no host is called slow") {
  const Site site;
  write_stalled_job(site, {{3, {0, 1500}}, {5, {2, 2400}}, {8, {3, 900}}});
  const Json job = merge_with_stalls(site, "job");
  CHECK(job["verdict"]["kind"] == "stalls");
  CHECK(job["verdict"]["ranks"] == Json{0, 2, 3});
  CHECK(job["verdict"]["saving_us"] == 4'800'000);
  CHECK(job["straggler"].is_null());
  CHECK(job["findings"][0]["kind"] == "stalls");
  REQUIRE(job["stalls"].size() == 3);
  CHECK(
      job["stalls"][0] ==
      R"({"rank": 2, "iteration": 5, "duration_us": 2400000.0, "call": null, "next_kernel": "Softmax"})"_json);
  CHECK(site.succeed({"merge", "out"})
            .starts_with("Stalls hold the job up: 3 stalls on ranks 0, 2, 3 took 4.8 s of 11.3 s."));
}

TEST_CASE("a stall of all ranks at once counts once") {
  const Site site;
  write_stalled_job(site, {{4, {-1, 2000}}});
  const Json verdict = merge_with_stalls(site, "job")["verdict"];
  CHECK(verdict["saving_us"] == 2'000'000);
  CHECK(contains(verdict["text"].get<std::string>(), "on rank 0 and 3 other ranks"));
}

TEST_CASE("simulated captures give their stalls") {
  const Site site;
  const SimulatedJob made = simulate_job(5, Fault::stalls);
  write_captures(made, site / "job");
  const Json verdict = merge_with_stalls(site, "job")["verdict"];
  CHECK(verdict["kind"] == "stalls");
  CHECK(verdict["ranks"] == Json(made.culprits));
  CHECK(verdict["saving_us"].get<double>() == doctest::Approx(to_micros(made.stalled)).epsilon(0.05));
}

TEST_CASE("a real pipeline gets its ranks' changes beside its own, on one screen" * needs_samples()) {
  const Site site;
  const Json job = merge_with_stalls(site, sample("captures/job-pipeline"));
  const Json& bubble = job["findings"][0];
  CHECK(bubble["kind"] == "pipeline_bubble");
  CHECK(std::abs(bubble["saving_us"].get<double>() - 317'000) < 500);
  CHECK(contains(bubble["text"].get<std::string>(), "Stage 0 waits 316.8 ms"));
  CHECK_FALSE(contains(job["findings"].dump(), "Run ada-pa"));
  const std::string text = site.succeed({"merge", "out"});
  for (const char* change :
       {"2 micro-batches", "the host launches", "cross_entropy", "Overlap", "Move layers from stage 1"})
    CHECK_MESSAGE(contains(text, change), change);
  CHECK(lines(text).size() <= 40);
}

}  // namespace ada::test
