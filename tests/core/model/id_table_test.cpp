#include "core/model/id_table.hpp"

#include <cstdint>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

TEST_CASE("an id table tells apart values with the same hash") {
  constexpr std::uint32_t count = 1000;
  IdTable table;
  for (std::uint32_t id = 0; id < count; ++id) table.add(id % 7, id);
  for (std::uint32_t id = 0; id < count; ++id)
    CHECK(table.find(id % 7, [&](std::uint32_t other) { return other == id; }) == id);
  CHECK_FALSE(table.find(3, [](std::uint32_t /*id*/) { return false; }).has_value());
  CHECK_FALSE(table.find(7, [](std::uint32_t /*id*/) { return true; }).has_value());
}

}  // namespace
}  // namespace ada::test
