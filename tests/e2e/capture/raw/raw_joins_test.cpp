#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "tests/e2e/capture/raw/raw_run.hpp"

namespace ada::test::raw {
namespace {

// Without the step and the group.
Strings collectives_of(const MadeRaw& made) {
  const CaptureRun raw = run_raw(made, {"--strict"});
  REQUIRE(raw.result.status == 0);
  Strings found;
  const Rows rows = read_csv(raw.out / "collectives.csv");
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    std::string& text = found.emplace_back(column(rows, "name")[i]);
    for (const char* name : {"duration(us)", "transfer(us)", "wait(us)", "waited_for", "bytes"})
      text += "," + column(rows, name)[i];
  }
  return found;
}

TEST_CASE("raw kernels have their types, shapes, pipes and launches") {
  const CaptureRun raw = run_raw(eager_kernels(), {"--strict"});
  REQUIRE(raw.result.status == 0);
  CHECK(raw.rows("op_statistic.csv") ==
        Strings{"0,FlashAttentionScore,MIX_AIC,1,80,80,80,80,64", "0,MatMulV2,AI_CORE,1,30,30,30,30,24",
                "0,ConcatD,AI_VECTOR_CORE,1,10,10,10,10,8", "0,own_kernel,AI_VECTOR_CORE,1,5,5,5,5,4"});
  CHECK(raw.rows("free_time.csv") == Strings{"not_issued,,,235", "launched,,,35"});
  Strings shapes;
  for (const Json& row : raw.json["tables"]["shapes"])
    shapes.push_back(row["input_shapes"].get<std::string>() + " " + row["pipe"].get<std::string>() + " " +
                     row["pipe_ratio"].dump());
  CHECK(shapes == Strings{"8,16; aiv_vec 0.5", "64,128;128,32 aic_mac 0.75", "1;2;3;4;5;6 aiv_vec 0.5"});
}

TEST_CASE("each device of a raw capture has its own tasks, though their ids are the same") {
  const Rows rows = read_csv(run_raw(eager_kernels(2)).out / "step_trace_time.csv");
  CHECK(column(rows, "Device_id") == Strings{"0", "1"});
  CHECK(column(rows, "Computing") == Strings{"125", "126"});
}

TEST_CASE("the sub-tasks of an FFTS+ task are the ops of their contexts") {
  CHECK(run_raw(sub_task_kernels()).rows("op_statistic.csv") ==
        Strings{"0,MatMulV2,AI_CORE,1,30,30,30,30,75", "0,Relu,AI_VECTOR_CORE,1,10,10,10,10,25"});
}

TEST_CASE("a stream that is made anew has new tasks, whichever way the clocks drift") {
  for (const Micros drift : {0, 3000, -3000}) {
    CAPTURE(drift);
    CHECK(run_raw(remade_stream(drift)).rows("op_statistic.csv") ==
          Strings{"0,Second,AI_CORE,1,30,30,30,30,75", "0,First,AI_CORE,1,10,10,10,10,25"});
  }
}

TEST_CASE("a replayed graph's tasks run many times, and are launched by the replay") {
  const CaptureRun raw = run_raw(replayed_graph(), {"--strict"});
  CHECK(kernel_counts(raw) == Strings{"MatMulV2 3", "Add 3"});
  CHECK(raw.rows("free_time.csv") == Strings{"not_issued,,,1700", "launched,,,76"});
  CHECK(raw.json["tables"]["shapes"][0]["pipe_ratio"] == 0.5);
  CHECK(raw.json["tables"]["shapes"][1]["input_shapes"] == "64,32;32");
  CHECK(collectives_of(replayed_graph()) == Strings{"hcom_allReduce__612_0_1,80,20,60,1,4096",
                                                    "hcom_allReduce__612_0_2,80,20,60,1,4096",
                                                    "hcom_allReduce__612_0_3,80,20,60,1,4096"});
}

TEST_CASE("the kernels of a graph have their shapes in CANN 8.5 too") {
  const CaptureRun raw = run_raw(replayed_graph(true), {"--strict"});
  REQUIRE(raw.result.status == 0);
  CHECK(raw.json["tables"]["shapes"][1]["input_shapes"] == "64,32;32");
  CHECK(raw.finding("missing_graph_shapes") == "");
}

TEST_CASE("a graph's kernels without op records get their types from their binaries") {
  MadeRaw made = eager_kernels();
  made.graph_stream(-900, 9, 7);
  made.track(-800, {9, 0}, "KERNEL_AICORE", "MatMulV2_ND_ND_FP16_FP16_false_true_all_98513");
  made.track(-700, {9, 1}, "KERNEL_AIVEC", "SwiGlu_352c2859c07d64080f6e4dcce99fee88_high_performance_27");
  made.run({9, 0}, {600, 700});
  made.run({9, 1}, {700, 701});
  const CaptureRun raw = run_raw(made, {"--strict"});
  REQUIRE(raw.result.status == 0);
  CHECK(kernel_counts(raw) ==
        Strings{"MatMulV2 2", "FlashAttentionScore 1", "ConcatD 1", "own_kernel 1", "SwiGlu 1"});
  CHECK(contains(raw.finding("missing_graph_shapes"), "no shapes"));
}

TEST_CASE("Level0 has types and shapes if it was asked for them") {
  MadeRaw made;
  made.level = 0;
  made.records_shapes = true;
  made.launch(100, {2, 0}, {"mm", "MatMulV2", 0, {{{64, 128}}, {{128, 32}}}});
  made.run({2, 0}, {120, 150});
  const CaptureRun raw = run_raw(made, {"--strict"});
  CHECK(raw.rows("op_statistic.csv") == Strings{"0,MatMulV2,AI_CORE,1,30,30,30,30,100"});
  CHECK(raw.json["tables"]["shapes"][0]["input_shapes"] == "64,128;128,32");
}

TEST_CASE("a collective of ATB is communication") {
  MadeRaw made = eager_kernels();
  made.launch(600, {2, 3}, {"LcclAllReduce", "LcclAllReduce", 2}, "KERNEL_AIVEC");
  made.run({2, 3}, {610, 1610});
  const Rows steps = read_csv(run_raw(made).out / "step_trace_time.csv");
  CHECK(column(steps, "Computing") == Strings{"125"});
  CHECK(column(steps, "Communication") == Strings{"1000"});
  CHECK(collectives_of(made) == Strings{"LcclAllReduce,1000,,,,"});
}

TEST_CASE("each kind of collective has its time, and its parts split that") {
  CHECK(collectives_of(host_collectives()) ==
        Strings{"hcom_allReduce__612_0_1,80,20,60,1,4096", "hcom_allGather__909_0_1,40,25,15,1,4096",
                "hcom_send__909_1_1,40,40,0,,4096", "hcom_broadcast__612_1_1,15,,,,4096"});
  CHECK(collectives_of(host_collectives(0)).at(1) == "hcom_allGather__909_0_1,40,,,,4096");
  CHECK(collectives_of(aicpu_collective(false)) == Strings{"hcom_allReduce__612_0_1,104,30,74,1,4096"});
  CHECK(collectives_of(aicpu_collective(true)) == Strings{"MatmulAllReduceAicpuKernel_612_0_1,80,30,50,1,"});
  CHECK(run_raw(aicpu_collective(false)).rows("op_statistic.csv").at(0) ==
        "0,allreduceAicpuKernel,AI_CPU,1,100,100,100,100,62.5");
}

TEST_CASE("a range of mstx, and a call that comes as two records, are host calls") {
  MadeRaw made = eager_kernels();
  made.marker({600, 650}, "my range");
  for (const Micros time : {700, 740}) {
    made.call(MadeRaw::model, "ModelExecute", {time, time});
    std::string& calls = made.series["host/data/aging.api_event.data"];
    calls.replace(calls.size() - 16, 8, 8, '\xFF');
  }
  const std::string calls = read_file(run_raw(made, {"--strict"}).out / "host_ops.csv");
  CHECK(contains(calls, "my range,1,50,50"));
  CHECK(contains(calls, "ModelExecute,1,40,40"));
}

TEST_CASE("what ended before profiling began is left out") {
  MadeRaw made = eager_kernels();
  made.launch(-100, {4, 0}, {"WarmUp", "WarmUp"});
  made.run({4, 0}, {-90, -50});
  CHECK(read_files(run_raw(made).out.path()) == read_files(run_raw(eager_kernels()).out.path()));
}

TEST_CASE("raw reports depend on no order of records, cut of slices, number of threads or budget") {
  const auto shuffle = [](const Path& top) {
    const std::map<std::string, std::size_t> sizes{{"api_event", 40}, {"compact", 64}, {"hccl_info", 256},
                                                   {"stars_soc", 64}, {"ffts", 128},   {"aicpu", 256}};
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
    for (const auto& [name, bytes] : read_files(top)) {
      const auto size = std::ranges::find_if(
          sizes, [&name = name](const auto& kind) { return name.find(kind.first) != std::string::npos; });
      if (size == sizes.end()) continue;
      Strings records;
      for (std::size_t at = 0; at < bytes.size(); at += size->second)
        records.push_back(bytes.substr(at, size->second));
      std::shuffle(records.begin(), records.end(), random);
      write_file(top / name, fmt::format("{}", fmt::join(records, "")));
    }
  };
  for (const MadeRaw& made :
       {eager_kernels(2), replayed_graph(), host_collectives(), aicpu_collective(true)}) {
    const auto reports = read_files(run_raw(made).out.path());
    CHECK(reports.size() > 3);
    CHECK(read_files(run_raw(made, {"--strict"}, MadeRaw::whole_records, shuffle).out.path()) == reports);
    const CaptureRun small =
        run_raw(made, {"--strict", "-j", "3", "--block-size", "1", "--run-length", "2"}, 100);
    CHECK(small.result.status == 0);
    CHECK(read_files(small.out.path()) == reports);
  }
}

}  // namespace
}  // namespace ada::test::raw
