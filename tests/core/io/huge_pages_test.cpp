#include "core/io/huge_pages.hpp"

#include <algorithm>
#include <cstdint>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a lookup vector keeps its values as it grows onto the start of a huge page") {
  constexpr std::uint64_t count = huge_page_size / 4;
  LookupVector<std::uint64_t> values;
  while (values.size() < count) values.push_back(values.size());
  CHECK(reinterpret_cast<std::uintptr_t>(values.data()) % huge_page_size == 0);
  CHECK(values.back() == count - 1);
  CHECK(std::ranges::adjacent_find(values, [](auto a, auto b) { return a + 1 != b; }) == values.end());
}

}  // namespace ada::test
