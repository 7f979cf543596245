#include "core/io/spill_array.hpp"

#include <random>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a spill array reads like a vector, in any order and with any memory") {
  const Scratch temp;
  for (const std::size_t memory : {0U, 256U, 1U << 20}) {
    std::mt19937 random(3);
    SpillArray<std::uint64_t> array(temp.path(), memory);
    std::vector<std::uint64_t> model(500, 0);
    for (std::uint64_t value = 1; value < 2000; ++value) {
      const std::size_t index = random() % model.size();
      REQUIRE(array[index] == model[index]);
      array.set(index, model[index] = value);
    }
    CHECK(array[1'000'000] == 0);
    CHECK(list_files(temp.path()).empty());
  }
}

}  // namespace ada::test
