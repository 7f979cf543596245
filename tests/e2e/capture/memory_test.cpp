#include <filesystem>

#include "tests/e2e/capture/made_capture.hpp"
#include "tests/e2e/capture/made_database.hpp"

namespace ada::test {
namespace {

constexpr std::int64_t memory_unit = 1 << 20;

// The made capture peaks at 302 MiB in a pool of 512 MiB. Its steps begin at 0 and 10 ms.
struct CaptureWithDriverSamples {
  CaptureWithDriverSamples() {
    std::filesystem::copy(made_capture(), top, std::filesystem::copy_options::recursive);
    append_file(output / "memory_record.csv",
                "APP,1760000000005000.000\t,,700.0,,,NPU:0\n"
                "APP,1760000000015000.000\t,,800.0,,,NPU:0\n"
                "APP,1760000000015000.000\t,,9000.0,,,NPU:1\n");
    write_file(output / "npu_module_mem.csv",
               "Device_id,Component,Timestamp(us),Total Reserved(MB),Device\n"
               "0,HCCL,1760000000005100.000\t,100.0,NPU:0\n"
               "0,HCCL,1760000000015100.000\t,200.0,NPU:0\n"
               "1,HCCL,1760000000015000.000\t,8000.0,NPU:1\n"
               "0,DVPP,1760000000015100.000\t,0.0,NPU:0\n"
               "0,APP,1760000000005100.000\t,512.0,NPU:0\n"
               "0,APP,1760000000015100.000\t,512.0,NPU:0\n");
  }

  Scratch folder;
  Path top = folder / "a_ascend_pt";
  Path output = top / "ASCEND_PROFILER_OUTPUT";
};

// Such as "HCCL 200", in MiB.
Strings memory_owners(const CaptureRun& run) {
  Strings owners;
  for (const Json& row : run.json["tables"].value("memory_owners", Json::array()))
    owners.push_back(row["owner"].get<std::string>() + " " +
                     std::to_string(row["bytes"].get<std::int64_t>() / memory_unit));
  return owners;
}

TEST_CASE_FIXTURE(CaptureWithDriverSamples, "memory is split by owner, where the process holds the most") {
  const CaptureRun whole(top, {"--strict"});
  CHECK(memory_owners(whole) == Strings{"framework 512", "HCCL 200", "other 88"});
  CHECK(whole.finding("memory_peak") ==
        "Tensor memory peaks at 302 MiB in step 2, in an allocator pool of 512 MiB. The largest recorded "
        "tensor "
        "has 32 MiB, from aten::mm. The whole process holds 800 MiB, of which HCCL has 200 MiB. The card's "
        "capacity is not known.");
  CHECK(memory_owners(CaptureRun(top, {"--step=1"})) == Strings{"framework 512", "HCCL 100", "other 88"});

  std::filesystem::remove(output / "npu_module_mem.csv");
  CHECK(memory_owners(CaptureRun(top)) == Strings{"framework 512", "other 288"});
}

TEST_CASE_FIXTURE(CaptureWithDriverSamples,
                  "the table of modules may be in KB, and is counted if it is cut") {
  write_file(
      output / "npu_module_mem.csv",
      "Component,Timestamp(us),Total Reserved(KB),Device\nHCCL,1760000000015100.000,2048,NPU:0\nGE,17");
  const CaptureRun cut(top);
  CHECK(memory_owners(cut) == Strings{"framework 512", "HCCL 2", "other 286"});
  CHECK(cut.json["problems"] == Json{{"bad_memory_row", 1}, {"cut_memory_table", 1}});
}

TEST_CASE("without the driver's samples, memory has no owners, and the finding says so") {
  const CaptureRun made(made_capture());
  CHECK(memory_owners(made).empty());
  CHECK(contains(made.finding("memory_peak"), "Memory outside the pool is not known."));
  const Json& tensors = made.json["tables"]["memory_tensors"];
  CHECK(tensors[0]["op"] == "aten::mm");
  CHECK(tensors[0]["bytes"] == 32 * memory_unit);
}

TEST_CASE("a GPU trace gives the card's capacity") {
  const std::string trace = replaced(read_file(fixture("gpu/train.pt.trace.json")),
                                     R"("name": "An invented GPU")", R"("totalGlobalMem": 85899345920)");
  const Scratch folder;
  CHECK(contains(CaptureRun(write_file(folder / "a.pt.trace.json", trace)).finding("memory_peak"),
                 "The card has 80 GiB."));
}

TEST_CASE("a database gives the owners of memory") {
  const Scratch folder;
  const std::string samples = R"sql(
    insert into STRING_IDS values (90, 'app'), (91, 'device');
    create table NPU_MEM(type, ddr, hbm, timestampNs, deviceId);
    insert into NPU_MEM values (90, 0, 10 << 20, 16000, 3), (91, 0, 99 << 20, 16000, 3);
    create table ENUM_MODULE(id, name);
    insert into ENUM_MODULE values (3, 'HCCL'), (33, 'APP');
    create table NPU_MODULE_MEM(moduleId, timestampNs, totalReserved, deviceId);
    insert into NPU_MODULE_MEM values (3, 17000, 6 << 20, 3), (33, 17000, 3 << 20, 3);)sql";
  const CaptureRun made(write_database(folder / "msprof_1.db", made_database + samples));
  CHECK(memory_owners(made) == Strings{"HCCL 6", "framework 3", "other 1"});
}

}  // namespace
}  // namespace ada::test
