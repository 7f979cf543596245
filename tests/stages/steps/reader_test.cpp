#include "stages/steps/reader.hpp"

#include "stages/attribute/row_reader.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a step table becomes spans, and the device is free between steps unless a reduce runs") {
  constexpr std::string_view table =
      "step_num,start_point,end_point,total,fp_point,bp_point,iteration_interval,fp_and_bp,tail,"
      "stream_1_0_Send,stream_1_0_Send_start_point,stream_1_0_Send_end_point\n"
      "1,100,200,100,130,190,30,60,10,20,120,140\n"
      "2,200,300,100,230,290,30,60,10,0,0,0\n"
      "-,200,300,100,230,290,30,60,10,0,0,0\n";
  SortSpace space({});
  std::vector<Row> rows;
  Profile profile{.device_time = DeviceTime{}};
  const auto analyse = [&](Recording& dump) {
    dump.spans.finish();
    RowReader(dump.spans, *dump.catalog).read(rows, 100);
    const Filter filter({}, *dump.catalog, 0);
    dump.analysis->start(filter);
    dump.analysis->add(rows);
    dump.analysis->finish(dump, profile);
  };
  const std::unique_ptr<Reader> reader = step::make_reader(space, analyse, {});
  const std::unique_ptr<Reader::Batch> batch = reader->make_batch();
  reader->parse({.text = table}, *batch);
  reader->take(*batch);
  reader->finish();

  REQUIRE(rows.size() == 7);
  CHECK(rows[1].start == 1200);
  CHECK(rows[1].track == 1);
  CHECK(profile.device_time.value_or(DeviceTime{}).free == 500);
}

}  // namespace ada::test
