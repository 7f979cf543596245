#include "core/text/text_buffer.hpp"

#include <array>
#include <string_view>

#include "core/text/text.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("times are put as micros_text() has them, whichever time came before") {
  RisingTimes rising;
  std::array<char, longest_number + text_slack> room{};
  for (const Nanos base :
       {Nanos{0}, millisecond, 999 * millisecond, day, forever - (3 * millisecond), second}) {
    for (const Nanos offset :
         {0, 1, 10, 999, 1000, 20'500, 999'999, 1'000'000, 1'000'001, 999'990, 2'100'000}) {
      const Nanos time = base + offset;
      CHECK(std::string_view(room.data(), put_micros(room.data(), time)) == micros_text(time));
      CHECK(std::string_view(room.data(), rising.put(room.data(), time)) == micros_text(time));
    }
  }
}

}  // namespace ada::test
