#include "pipeline/batch/job_split.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

CaptureOutline capture_at(const std::string& folder, std::optional<std::int64_t> rank, Nanos start) {
  return {folder + "/ASCEND_PROFILER_OUTPUT/kernel_details.csv", rank, true, start * second, second};
}

std::string jobs_among(const std::vector<CaptureOutline>& captures) {
  std::string text;
  for (const JobMembers& job : split_into_jobs(captures))
    text += fmt::format("{}: {}; ", job.name, fmt::join(job.captures, " "));
  return text;
}

}  // namespace

TEST_CASE("the folders of nodes are one job, and so are a rank's devices at one time") {
  CHECK(jobs_among({capture_at("n0/a", 0, 1), capture_at("n0/b", 1, 1), capture_at("n1/a", 2, 9)}) ==
        ": 0 1 2; ");
  CHECK(jobs_among({capture_at("a/x", 0, 1), capture_at("a/y", 0, 1), capture_at("b/z", 1, 1)}) ==
        ": 0 1 2; ");
}

TEST_CASE("rounds go by time, whatever the folders, and a rank may miss one") {
  CHECK(jobs_among({capture_at("n0/a", 0, 50), capture_at("n0/b", 0, 10), capture_at("n0/c", 1, 10),
                    capture_at("n0/d", 1, 50), capture_at("n1/e", 2, 51)}) ==
        "round 1: 1 2; round 2: 0 3 4; ");
  CHECK(jobs_among({capture_at("rank0_5", {}, 5), capture_at("rank0_9", {}, 9), capture_at("rank1_5", {}, 5),
                    capture_at("rank1_9", {}, 9)}) == "round 1: 0 2; round 2: 1 3; ");
}

TEST_CASE("folders with their own rank 0 are jobs, at any depth, with their further nodes and their rounds") {
  CHECK(jobs_among({capture_at("n0/train/a", 0, 9), capture_at("n0/rollout/b", 0, 1),
                    capture_at("n1/train/c", 1, 9), capture_at("n1/rollout/d", 1, 1)}) ==
        "rollout: 1 3; train: 0 2; ");
  CHECK(jobs_among({capture_at("decode0/a", 0, 1), capture_at("decode0/b", 1, 1),
                    capture_at("decode1/c", 2, 1), capture_at("decode1/d", 3, 1),
                    capture_at("prefill/e", 0, 1), capture_at("prefill/f", 1, 1)}) ==
        "decode0: 0 1 2 3; prefill: 4 5; ");
  CHECK(jobs_among({capture_at("p/a", 0, 1), capture_at("p/b", 1, 1), capture_at("p/c", 0, 7),
                    capture_at("p/d", 1, 7), capture_at("q/e", 0, 4)}) ==
        "p, round 1: 0 1; q: 4; p, round 2: 2 3; ");
}

TEST_CASE("captures with no rank and no communication are runs") {
  std::vector captures{capture_at("x/20240418065354", {}, 9), capture_at("x/20240418065011", {}, 1)};
  CHECK(jobs_among(captures) == ": 0 1; ");
  for (CaptureOutline& capture : captures) capture.communicates = false;
  CHECK(jobs_among(captures) == "x/20240418065011: 1; x/20240418065354: 0; ");
}

}  // namespace ada::test
