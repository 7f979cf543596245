#include "pipeline/live/dump_history.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a dump is reported once in its family, and a cut one again when it has grown") {
  SortSpace space({});
  Recording dump(space, nullptr);
  DumpHistory history;
  DumpHistory::Origin log{.log = 0, .family = 7};
  DumpHistory::Origin copy{.log = 1, .family = 7};
  DumpHistory::Origin stranger{.log = 2, .family = 8};
  using Name = DumpHistory::Name;

  dump.fingerprint = 100;
  CHECK(history.name_of(dump, log) == Name{0, 0});
  CHECK_FALSE(history.name_of(dump, copy));
  CHECK(history.name_of(dump, stranger) == Name{2, 0});

  dump.fingerprint = 200;
  dump.is_cut = true;
  dump.records = 3;
  CHECK(history.name_of(dump, log) == Name{0, 1});
  CHECK_FALSE(history.name_of(dump, copy));
  dump.is_cut = false;
  CHECK(history.name_of(dump, copy) == Name{0, 1});
  CHECK_FALSE(history.name_of(dump, log));

  dump.rank = 3;
  CHECK(history.name_of(dump, log) == Name{0, 0});
}

}  // namespace ada::test
