#include "stages/ge/pairer.hpp"

#include <algorithm>
#include <random>

#include "tests/support/support.hpp"

namespace ada::test {

using ge::OpenStart;
using ge::Pairer;

TEST_CASE("an End takes the latest Start of its own thread, else of any, however many are open") {
  std::mt19937 random(2);
  Pairer pairer;
  pairer.prepare(0);
  std::vector<OpenStart> model;
  for (std::uint64_t line = 1; line < 6000; ++line) {
    const auto thread = static_cast<std::int64_t>(random() % 200);
    if (random() % 10 < (line < 3000 ? 7U : 2U)) {
      model.push_back({.thread = thread, .line = line});
      pairer.open(0, model.back());
      continue;
    }
    const std::optional<OpenStart> closed = pairer.close(0, thread);
    REQUIRE(closed.has_value() == !model.empty());
    if (!closed) continue;
    auto wanted = std::ranges::find(model.rbegin(), model.rend(), thread, &OpenStart::thread);
    if (wanted == model.rend()) wanted = model.rbegin();
    REQUIRE(closed->line == wanted->line);
    model.erase(wanted.base() - 1);
  }
  CHECK(pairer.open_lines().size() == model.size());
}

}  // namespace ada::test
