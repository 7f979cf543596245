#include "grammars/common/quantities.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("quantities in options are exact") {
  CHECK(parse_duration("1.5s") == 1500 * millisecond);
  CHECK(parse_duration(".007us") == 7);
  CHECK(parse_duration("0") == 0);
  CHECK(parse_duration("2.5", millisecond) == 2'500'000);
  for (const auto* wrong : {"5", "-1s", "1e3s", "s", "9999999999999h"}) CHECK_FALSE(parse_duration(wrong));
  CHECK(parse_size("64MiB") == 64 << 20);
  CHECK(parse_size("1.5g") == 3 << 29);
  CHECK(parse_percent("2.5%") == 0.025);
}

}  // namespace ada::test
