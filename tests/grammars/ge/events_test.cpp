#include "grammars/ge/events.hpp"

#include <fmt/core.h>

#include <sstream>

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("the manual shows the rules for phases, in their order") {
  std::string table;
  for (const ge::PhaseRule& rule : ge::phase_rules())
    table += fmt::format("| {} | `{}` |\n", name_of(rule.phase), rule.patterns);
  CHECK(contains(read_file(source_file("docs/reference/phases.md")), table));
}

TEST_CASE("each of GE's event names has its phase") {
  int count = 0;
  for (const std::string& line : lines(read_file(fixture("ge-events.txt")))) {
    std::istringstream words(line);
    std::string phase;
    words >> phase;
    for (std::string event; words >> event; ++count)
      CHECK_MESSAGE(name_of(ge::traits_of('[' + event + ']').phase) == phase, event);
  }
  CHECK(count > 400);
}

TEST_CASE("only [Compute] is on the device") {
  CHECK(ge::traits_of("[Compute]").on_device);
  CHECK_FALSE(ge::traits_of("[AicpuHostCompute]").on_device);
}

}  // namespace ada::test
