#include "stages/job/path_ranks.hpp"

#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

using Ranks = std::vector<std::int64_t>;

Ranks ranks_of(const std::vector<std::string>& paths) { return ranks_in_paths(paths).value_or(Ranks()); }

}  // namespace

TEST_CASE("the rank is the number that varies among the paths") {
  CHECK(ranks_of({"job77/0/train.log", "job77/10/train.log"}) == Ranks{0, 10});
  CHECK(ranks_of({"workerlog.3", "workerlog.4"}) == Ranks{3, 4});
  CHECK(ranks_of({"n0/w0.log", "n0/w1.log", "n1/w2.log"}) == Ranks{0, 1, 2});
  CHECK(ranks_of({"pid9001_1.log", "pid8123_0.log"}) == Ranks{1, 0});
  CHECK(ranks_of({"n0/rank_8.log", "n1/rank_16.log"}) == Ranks{8, 16});
}

TEST_CASE("the logs in one rank's folder share its rank") {
  CHECK(ranks_of({"0/ge_profiling_70.txt", "0/train.log", "1/ge_profiling_71.txt"}) == Ranks{0, 0, 1});
}

TEST_CASE("numbers that repeat on each node are no ranks") {
  CHECK(ranks_of({"n0/rank0.log", "n0/rank1.log", "n1/rank0.log", "n1/rank1.log"}).empty());
  CHECK(ranks_of({"alpha.log", "beta.log"}).empty());
}

}  // namespace ada::test
