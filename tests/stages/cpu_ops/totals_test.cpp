#include "stages/cpu_ops/totals.hpp"

#include "stages/cpu_ops/reader.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("CPU operators are summed by type, and both are sorted by time and then name") {
  const cpu_op::Totals totals(
      {{"a/Mul-op1", 2, 1}, {"b/Add-op2", 6, 2}, {"a/Mul-op3", 4, 1}, {"Idle", 0, 0}});
  CHECK(totals.operators.at(0).name == "b/Add-op2");
  CHECK(totals.operators.at(1).name == "a/Mul-op1");
  REQUIRE(totals.types.size() == 3);
  const cpu_op::Total& mul = totals.types[1];
  CHECK(mul.name == "Mul");
  CHECK(mul.operators == 2);
  CHECK(mul.runs == 6);
  CHECK(mul.most_runs == 4);
  CHECK(totals.share(mul) == 0.5);
  CHECK(totals.types[2].average() == 0);
}

TEST_CASE("under a filter, only a CPU operator that loses nothing keeps its finer sum") {
  const auto catalog = std::make_shared<Catalog>();
  cpu_op::Details analysis("0", {{"Whole", 1, 0.0000014}, {"Cut", 2, 8}, {"Gone", 1, 3}});
  const Filter filter({.from = 1}, *catalog, 0);
  Profile profile;
  for (const auto& [owner, duration] : {std::pair<NameId, Nanos>(1, 1), {2, 5 * millisecond}}) {
    profile.ops.emplace_back().owner = owner;
    profile.ops.back().add(duration);
  }
  SortSpace space({});
  Recording dump(space, catalog);
  analysis.start(filter);
  analysis.finish(dump, profile);
  REQUIRE(analysis.totals.operators.size() == 2);
  CHECK(analysis.totals.operators[0].milliseconds == 5);
  CHECK(analysis.totals.operators[1].milliseconds == 0.0000014);
  CHECK(dump.notes.tables.at(0).rows.size() == 2);
}

TEST_CASE("the CPU reader gives a span for each run, and a track for each worker") {
  SortSpace space({});
  bool has_dump = false;
  const auto check = [&](Recording& dump) {
    has_dump = true;
    CHECK(dump.spans.size() == 3);
    CHECK(dump.spans.latest_end() == 2 * millisecond + 9);
    CHECK(dump.catalog->tracks.at(1).title == "Worker 4");
    CHECK(dump.catalog->ops.size() == 2);  // the empty name, and one op from two lines
    CHECK(dump.problems.begin()->first_line == 2);
  };
  const std::unique_ptr<Reader> reader = cpu_op::make_reader(space, check, {});
  const std::unique_ptr<Reader::Batch> batch = reader->make_batch();
  reader->parse({.text = "Add-op1;HostCpuOps;1,1 5,1,4\nnoise\nAdd-op1;HostCpuOps;9,2\n"}, *batch);
  reader->take(*batch);
  reader->finish();
  CHECK(has_dump);
}

}  // namespace ada::test
