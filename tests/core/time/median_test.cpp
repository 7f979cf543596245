#include "core/time/median.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("the median is the time in the middle, and of two the longer") {
  CHECK(median_of(std::vector<Nanos>{}) == 0);
  CHECK(median_of(std::vector<Nanos>{5, 10}) == 10);
  CHECK(median_of(std::vector<Nanos>{forever, 0, forever - 1}) == forever - 1);
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Nanos> times(1 + (random() % 300));
    for (Nanos& time : times) time = static_cast<Nanos>(random() >> (1 + (round % 63)));
    const Nanos median = median_of(times);
    std::ranges::sort(times);
    CHECK(median == times[times.size() / 2]);
  }
}

}  // namespace ada::test
