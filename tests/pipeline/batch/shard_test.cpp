#include "pipeline/batch/shard.hpp"

#include <map>

#include "core/model/error.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

using Variables = std::map<std::string, const char*>;

Shard automatic(Variables variables) {
  return shard_from("auto", [&](const char* name) { return variables[name]; });
}

Variables array(const char* id, const char* first, const char* last, const char* step, const char* count) {
  return {{"SLURM_ARRAY_TASK_ID", id},
          {"SLURM_ARRAY_TASK_MIN", first},
          {"SLURM_ARRAY_TASK_MAX", last},
          {"SLURM_ARRAY_TASK_STEP", step},
          {"SLURM_ARRAY_TASK_COUNT", count}};
}

}  // namespace

TEST_CASE("a shard is I/N") {
  CHECK(shard_from("3/8", {}) == Shard{3, 8});
  for (const auto* text : {"8/8", "0/0", "-1/2", "1", "1/", "a/b", "1/2/3"})
    CHECK_THROWS_AS(shard_from(text, {}), UsageError);
}

TEST_CASE("auto reads a Slurm array, wherever it starts") {
  CHECK(automatic(array("2", "0", "3", "1", "4")) == Shard{2, 4});
  CHECK(automatic(array("1", "1", "8", "1", "8")) == Shard{0, 8});
  CHECK(automatic(array("20", "10", "30", "10", "3")) == Shard{1, 3});
  CHECK_THROWS_AS(automatic(array("5", "1", "7", "1", "3")), UsageError);
  CHECK_THROWS_AS(automatic({}), UsageError);
}

TEST_CASE("auto reads srun and Open MPI, also within an array") {
  CHECK(automatic({{"SLURM_PROCID", "2"}, {"SLURM_NTASKS", "4"}}) == Shard{2, 4});
  CHECK(automatic({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}, {"ENVIRONMENT", "BATCH"}}) == Shard{0, 1});
  CHECK(automatic({{"SLURM_PROCID", "0"},
                   {"SLURM_NTASKS", "2"},
                   {"OMPI_COMM_WORLD_RANK", "5"},
                   {"OMPI_COMM_WORLD_SIZE", "6"}}) == Shard{5, 6});
  Variables both = array("2", "0", "3", "1", "4");
  both.insert({{"SLURM_PROCID", "1"}, {"SLURM_STEP_NUM_TASKS", "2"}, {"ENVIRONMENT", "BATCH"}});
  CHECK(automatic(both) == Shard{5, 8});
}

}  // namespace ada::test
