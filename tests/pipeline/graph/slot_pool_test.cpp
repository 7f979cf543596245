#include "pipeline/graph/slot_pool.hpp"

#include <future>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a thread gets its own slot back, and another's only when no more may be made") {
  struct Slot {};
  SlotPool<Slot> pool(2);
  Slot* own = pool.take();
  pool.give_back(own);
  Slot* other = std::async(std::launch::async, [&] { return pool.take(); }).get();
  CHECK(other != own);
  pool.give_back(other);
  CHECK(pool.take() == own);
  CHECK(pool.take() == other);
}

}  // namespace ada::test
