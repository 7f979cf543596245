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

}  // namespace ada::test
