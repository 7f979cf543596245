#include "stages/compare/join.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a join has each key of either side once, and a comparison only the changes") {
  const Amounts before{{{"Add", "8"}, {2, 20}}, {{"Cast", ""}, {1, 7}}, {{"Mul", "4"}, {1, 5}}};
  const Amounts after{{{"Add", "16"}, {1, 3}}, {{"Add", "8"}, {4, 60}}, {{"Mul", "4"}, {1, 5}}};
  const auto lines = [](const std::vector<Change>& changes) {
    Strings all;
    for (const Change& one : changes)
      all.push_back(one.name + ' ' + one.detail + ' ' + std::to_string(one.delta()));
    return all;
  };
  CHECK(lines(join(before, after)) == Strings{"Add 16 3", "Add 8 40", "Cast  -7", "Mul 4 0"});
  const std::vector<Change> changes = compare(before, after);
  CHECK(lines(changes) == Strings{"Add 8 40", "Cast  -7", "Add 16 3"});
  CHECK(changes[0].from_count() == 20);
  CHECK(largest_along(changes, -1)->cause() == "vanished");
  CHECK(join({}, {}).empty());
}

}  // namespace ada::test
