#include "stages/reduce/op_sums.hpp"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/support/checks.hpp"

namespace ada::test {

TEST_CASE("op sums keep the first call and the order of events, and join names that are repaired alike") {
  const auto list = [](std::string_view owner, std::string_view event, Nanos time) {
    OpList made{.names = {owner, event}, .ops = {{.event = 1, .buckets_end = 1}}, .buckets = {{3, 1}}};
    made.ops[0].add(time);
    made.ops[0].self = made.ops[0].first = time;
    return made;
  };
  OpSums sums;
  for (const OpList& one :
       {list("a\xFF", "z", 5), list("b", "y", 1), list("a\xFF", "z", 3), list("a\xFE", "z", 9)})
    sums.add(one);
  CHECK(sums.events() == std::vector<std::string>{"z", "y"});
  const OpTable table = std::move(sums).finish();
  const OpTable::Entry& entry = table.entries().at({"a\uFFFD", "z"});
  CHECK(std::vector{entry.count, entry.self, entry.first, entry.min, entry.max} ==
        std::vector<Nanos>{3, 17, 5, 3, 9});
  CHECK(+entry.sketch.buckets().front().count == 3);
}

}  // namespace ada::test
