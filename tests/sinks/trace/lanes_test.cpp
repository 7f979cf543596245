#include "sinks/trace/lanes.hpp"

#include <doctest/doctest.h>

namespace ada::test {

TEST_CASE("a span shares a lane with those that contain it or have ended") {
  perfetto::Lanes lanes(true);
  CHECK(lanes.place(0, 100) == 0);
  CHECK(lanes.place(10, 50) == 0);
  CHECK(lanes.place(20, 60) == 1);
  CHECK(lanes.place(50, 100) == 0);
  CHECK(lanes.place(100, 200) == 0);
}

TEST_CASE("on a track that does not nest, every overlap takes a lane, and lanes are used again") {
  perfetto::Lanes lanes(false);
  for (std::size_t i = 0; i < 20; ++i) CHECK(lanes.place(0, 100 - static_cast<Nanos>(i)) == i);
  CHECK(lanes.place(81, 200) == 19);
  CHECK(lanes.place(81, 200) == 20);
  CHECK(lanes.place(100, 200) == 0);
}

}  // namespace ada::test
