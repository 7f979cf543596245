#include "stages/reduce/sketch.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("percentiles are within 1% of the nearest rank, also after merging") {
  std::mt19937_64 random(3);
  std::vector<Nanos> values;
  std::array<Sketch, 3> parts;
  for (std::size_t i = 0; i < 3001; ++i) {
    values.push_back(static_cast<Nanos>(random() >> (1 + random() % 63)));
    parts.at(i % 3).add(values.back());
  }
  parts[0].merge(parts[2]);
  parts[0].merge(parts[1]);
  std::ranges::sort(values);
  for (int percent = 1; percent <= 100; ++percent) {
    const Nanos exact = values[(((values.size() * static_cast<std::size_t>(percent)) + 99) / 100) - 1];
    CHECK(std::abs(parts[0].percentile(percent, values.front(), values.back()) - exact) <= exact / 100);
  }
  CHECK(Sketch::bucket_of(forever) == Sketch::bucket_count - 1);
}

}  // namespace ada::test
