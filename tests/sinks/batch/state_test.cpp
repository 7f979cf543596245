#include "sinks/batch/state.hpp"

#include <sstream>

#include "sinks/batch/frames.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

std::string dump_payload() {
  const auto catalog = std::make_shared<Catalog>();
  const NameId op = catalog->ops.intern("[Add]");
  const NameId event =
      catalog->add_event("[Tiling]", [](std::string_view) { return EventTraits{.phase = Phase::tiling}; });
  ProfileBuilder builder(catalog, true);
  builder.add(std::vector<Row>{{.end = 900, .self = 800, .event = event, .owner = op},
                               {.end = 7, .self = 7, .index = 1, .event = event, .owner = op}});
  return batch::encode({.rank = 3, .load = {.spans = 2, .busy = 807}, .reports = {{"a.csv", 12}}},
                       std::move(builder).finish());
}

void read_all(const std::string& bytes) {
  std::istringstream stream(bytes);
  for (batch::FrameReader frames(stream, "file"); !frames.next().empty();) {
  }
}

}  // namespace

TEST_CASE("a stored dump reads back, with fields of later releases too") {
  const batch::StoredDump dump = batch::decode_dump(dump_payload() + "\x78\x01");
  CHECK(dump.rank == 3);
  CHECK(dump.load.busy == 807);
  CHECK(dump.reports.at(0).size == 12);
  OpTable table;
  dump.add_to(table);
  const OpTable::Entry& entry = table.entries().at({"[Add]", "[Tiling]"});
  CHECK(std::vector{entry.count, entry.total, entry.self, entry.min, entry.max, entry.first,
                    entry.first_self} == std::vector<Nanos>{2, 907, 807, 7, 900, 900, 800});
  CHECK(entry.phase == Phase::tiling);
  CHECK(entry.sketch.buckets().size() == 2);
}

TEST_CASE("any cut or changed byte of a batch's file is noticed") {
  const std::string file = batch::first_line() + batch::frame(dump_payload()) + batch::frame({});
  CHECK_NOTHROW(read_all(file));
  CHECK_THROWS_AS(read_all(file + "x"), ContentError);
  for (std::size_t i = 0; i < file.size(); ++i) {
    std::string changed = file;
    changed[i] ^= 0x40;
    CHECK_THROWS_AS(read_all(changed), ContentError);
    CHECK_THROWS_AS(read_all(file.substr(0, i)), ContentError);
  }
}

TEST_CASE("a payload with any one wrong byte is refused, or else is safe to add up") {
  const std::string payload = dump_payload();
  int refused = 0;
  for (std::size_t i = 0; i < payload.size() * 256; ++i) {
    std::string changed = payload;
    changed[i / 256] = static_cast<char>(i % 256);
    try {
      const batch::StoredDump dump = batch::decode_dump(changed);
      for (const auto& [owner, event, entry] : dump.ops) {
        REQUIRE(std::max(owner, event) < dump.names.size());
        REQUIRE(entry.min <= entry.max);
        REQUIRE(index_of(entry.phase) < phase_names.size());
      }
    } catch (const ContentError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

}  // namespace ada::test
