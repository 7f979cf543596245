#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a header whose quote never closes is refused, whatever the block size") {
  const Scratch folder;
  const Path table = write_file(folder / "kernel_details.csv",
                                "Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us),"
                                "Block Dim,\"Note\nAdd0,Add,AI_CORE,1695115378710248,498.4,0,48,x\n");
  for (const char* size : {"--block-size=16", "--block-size=8192"}) {
    const Result result = run({table, size});
    CHECK(result.status == 1);
    CHECK(contains(result.err, "no kernel table's header"));
  }
}

TEST_CASE("an event with a colon after a value is damaged, whatever the block size") {
  const Scratch folder;
  const std::string start = R"({"ph": "X", "pid": 1, "tid": 1, "ts": 5, "dur": 2, "name": )";
  const std::string whole = start + R"("aten::add", "cat": "cpu_op"})";
  const std::string damaged = start + R"("aten::mm", "cat": "cpu_op": 12}})";
  const std::string python = R"({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "Python"}})";
  const Path timeline = write_file(folder / "trace_view.json",
                                   "[" + python + ", " + whole + ", " + damaged + ", " + whole + "]");
  for (const char* size : {"--block-size=16", "--block-size=8192"}) {
    const Result result = run({timeline, size, "--all-tables"});
    CHECK(contains(result.err, "damaged_events: 1:"));
    CHECK(contains(result.out, "aten::add"));
    CHECK(!contains(result.out, "aten::mm"));
  }
}

}  // namespace ada::test
