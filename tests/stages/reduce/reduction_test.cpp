#include "stages/capture/span_meanings.hpp"
#include "stages/model/device_work.hpp"
#include "stages/reduce/device_time.hpp"
#include "stages/reduce/op_table.hpp"
#include "stages/reduce/ranking.hpp"
#include "tests/stages/made_rows.hpp"

namespace ada::test {

TEST_CASE_FIXTURE(
    MadeRows, "a profile ranks owners, finds a warm-up, and drops first calls only where they can be one") {
  add("Add", 0, 700);
  add("Add", 700, 800);
  add("Sync", 800, 1000, 0, {Phase::wait});
  ProfileBuilder builder(catalog, false);
  builder.add(attributed());
  Profile profile = std::move(builder).finish();
  profile.tracks = tracks;
  const Ranking ranking = rank_owners(profile, 5);
  CHECK(figures_of(ranking.owners, &OwnerTime::self) == Figures{800, 200});
  CHECK(ranking.verdict.headline == "1 µs from the first span to the last");
  CHECK(figures_of(ranking.verdict.lines, &Verdict::Line::time) == Figures{800, 800, 200});

  for (const bool holds_first_calls : {true, false}) {
    profile.holds_first_calls = holds_first_calls;
    CHECK(std::ranges::count(rank_owners(profile, 5).findings, "warm_up", &Finding::key) ==
          (holds_first_calls ? 1 : 0));
    OpTable table;
    table.add(profile);
    table.skip_first_calls();
    CHECK(table.busy_time() == (holds_first_calls ? 100 : 800));
  }
}

TEST_CASE_FIXTURE(MadeRows,
                  "a device's time is a union over its streams, and communication is neither busy nor free") {
  add("a", 0, 100, 0, {Phase::compute, true});
  add("b", 50, 120, 1, {Phase::compute, true});
  add("c", 150, 200, 1, {Phase::communication, true});
  DeviceTimeBuilder builder(*catalog);
  for (const Row& row : rows()) builder.add(row);
  CHECK(builder.result().busy == 120);
  CHECK(builder.result().free == 30);
}

TEST_CASE("collectives keep their names, and serial numbers add no name") {
  DeviceWork work{Budget{}};
  for (const char* name :
       {"hcom_send__5_10_1", "hcom_send__5_11_1", "a_07_1", "12", "_", "", "AllReduce-op3"}) {
    Collective collective;
    work.set_name(collective, capture::parse_collective_name(name));
    CHECK(work.name_of(collective) == name);
    if (std::string_view(name) == "hcom_send__5_11_1") CHECK(work.names.size() == 3);
  }
}

}  // namespace ada::test
