#include "sinks/batch/state.hpp"

#include <sstream>

#include "sinks/batch/frames.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

std::string recording_payload() {
  const auto catalog = std::make_shared<Catalog>();
  const NameId op = catalog->ops.intern("[Add]");
  const NameId event =
      catalog->add_event("[Tiling]", [](std::string_view) { return EventTraits{.phase = Phase::tiling}; });
  ProfileBuilder builder(catalog, true);
  builder.add(std::vector<Row>{{.end = 900, .self = 800, .event = event, .owner = op},
                               {.end = 7, .self = 7, .index = 1, .event = event, .owner = op}});
  const RankWork work{{{{{2, 3, 4, 1}, 9, 3}, "7"}},
                      {{"a.py(1)", 4}},
                      {8, 2, {{"g", "dp", {3, 7}}}, {{"g", 0, 1, "HCCS", 5, 6}}},
                      77,
                      {{7, 1, 80, 40, 30, "compile", "Mul"}},
                      {{"loss", 2}},
                      true,
                      {{"sync", "It waits.", "Wait less", 9, 8}}};
  Load load{.spans = 2, .busy = 807};
  load.phases[index_of(Phase::tiling)] = 807;
  return batch::encode({.rank = 3, .load = load, .reports = {{"a.csv", 12}}, .work = work},
                       std::move(builder).finish(), Amounts{{{"Mul", "2,3"}, {4, 5}}});
}

void read_all(const std::string& bytes) {
  std::istringstream stream(bytes);
  for (batch::FrameReader frames(stream, "file"); !frames.next().empty();) {
  }
}

}  // namespace

TEST_CASE("a stored recording reads back, with fields of later releases too") {
  const std::string payload = recording_payload() + "\x78\x01";
  const batch::StoredRecording recording = batch::decode_recording(payload);
  CHECK(recording.rank == 3);
  CHECK(recording.load.busy == 807);
  CHECK(recording.reports.at(0).size == 12);
  const RankWork work = recording.work.value_or(RankWork());
  CHECK(work.steps.at(0).step == "7");
  CHECK(work.total().free == 4);
  CHECK(work.free_time == NamedTimes{{"a.py(1)", 4}});
  CHECK(work.facts.world_size == 8);
  CHECK(work.facts.groups.at(0).members == std::vector<std::int64_t>{3, 7});
  CHECK(work.facts.traffic.at(0).time == 6);
  CHECK(work.start == 77);
  CHECK(work.total().exchange == 1);
  CHECK(work.facts.pipeline_size == 2);
  CHECK(recording.kernels().at({"Mul", "2,3"}) == Amount{4, 5});
  CHECK(work.total().stall == 3);
  CHECK(work.stalls.at(0).iteration == 7);
  CHECK(work.stalls.at(0).free == 30);
  CHECK(work.stalls.at(0).next_kernel == "Mul");
  CHECK(work.parts == NamedTimes{{"loss", 2}});
  CHECK(work.lost_records);
  CHECK(work.findings.at(0).action == "Wait less");
  CHECK(work.findings.at(0).saving == 8);
  OpSums sums;
  sums.add(recording.ops());
  const OpTable table = std::move(sums).finish();
  const OpTable::Entry& entry = table.entries().at({"[Add]", "[Tiling]"});
  CHECK(std::vector{entry.count, entry.total, entry.self, entry.min, entry.max, entry.first,
                    entry.first_self} == std::vector<Nanos>{2, 907, 807, 7, 900, 900, 800});
  CHECK(entry.phase == Phase::tiling);
  CHECK(entry.sketch.buckets().size() == 2);
}

TEST_CASE("stored phases go by their names, and one of a later release counts as other") {
  for (const auto& [name, phase] : {std::pair("memory", Phase::memory), {"future", Phase::other}}) {
    std::string payload = recording_payload();
    payload.replace(payload.find("tiling"), 6, name);
    const batch::StoredRecording recording = batch::decode_recording(payload);
    CHECK(recording.load.phases[index_of(phase)] == 807);
    CHECK(recording.ops().ops.at(0).phase == phase);
  }
}

TEST_CASE("stored collectives read back, and are told from a recording") {
  const std::string payload = batch::encode(
      CollectiveBatch{{{"a", "g", "7", true}}, {{0, 4, 50, 20, 3, 900}, {0, 5, 60}, {.end = 800}}});
  CHECK(batch::holds_collectives(payload));
  CHECK_FALSE(batch::holds_collectives(recording_payload()));
  const auto [series, ops] = batch::decode_collectives(payload);
  CHECK(series.at(0).step == "7");
  CHECK(series.at(0).is_exchange);
  CHECK(std::vector{ops.at(0).end, ops.at(1).end, ops.at(2).end} ==
        std::vector<Nanos>{900, CollectiveBatch::unknown, 800});
  CHECK(std::vector<Nanos>{ops.at(0).serial, ops[0].duration, ops[0].wait, ops[0].waited_for,
                           ops.at(1).waited_for} ==
        std::vector<Nanos>{4, 50, 20, 3, CollectiveBatch::unknown});
  CHECK_THROWS_AS(batch::decode_collectives(batch::encode(CollectiveBatch{{{}}, {{.series = 1}}})),
                  ContentError);
}

TEST_CASE("any cut or changed byte of a batch's file is noticed") {
  const std::string file = batch::first_line() + batch::frame(recording_payload()) + batch::frame({});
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
  const std::string payload = recording_payload();
  int refused = 0;
  for (std::size_t i = 0; i < payload.size() * 256; ++i) {
    std::string changed = payload;
    changed[i / 256] = static_cast<char>(i % 256);
    try {
      const OpList list = batch::decode_recording(changed).ops();
      for (const OpList::Op& op : list.ops) {
        REQUIRE(std::max(op.owner, op.event) < list.names.size());
        REQUIRE(op.min <= op.max);
        REQUIRE(index_of(op.phase) < phase_names.size());
      }
    } catch (const ContentError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

}  // namespace ada::test
