#include <algorithm>
#include <cmath>
#include <functional>

#include "tests/e2e/breakdown/made_run.hpp"
#include "tests/e2e/capture/made_capture.hpp"

namespace ada::test {
namespace {

// Steps of ten matmuls of 90 µs, one every 100 µs. `before` may add a pause before a kernel, and gives its
// length.
void add_matmul_steps(MadeRun& made, int steps,
                      const std::function<int(int step, int kernel, int now)>& before) {
  for (int step = 1, now = 0; step <= steps; ++step) {
    for (int kernel = 0; kernel < 10; ++kernel, now += 100) {
      const int pause = before(step, kernel, now);
      made.add({"MatMulV2", now += pause, 90, step, 1, pause > 0 ? "7,64;64,64" : "8,64;64,64"});
    }
  }
}

double time_in_rows(const CaptureRun& run, const std::string& category, const std::string& name) {
  double time = 0;
  for (const Json& row : run.json["tables"]["breakdown"])
    time += row["category"] == category && row["name"] == name ? row["time_us"].get<double>() : 0;
  return time;
}

TEST_CASE("a stall is taken out of the usual step, and listed with its call and next kernel") {
  MadeRun made;
  add_matmul_steps(made, 9, [&](int step, int kernel, int now) {
    if (step != 4 || kernel != 5) return 0;
    made.host_span("compile_kernel", now, 3000);
    return 3000;
  });
  const CaptureRun run(made.write(true));
  CHECK(run.rows("stalls.csv") == Strings{"4,1003491,3010,3010,compile_kernel,,MatMulV2"});
  CHECK(run.rows("iterations.csv").at(3) == "4,,,1003001,4000,900,0,3100,3010");
  CHECK(run.json["tables"]["iteration_kinds"][0]["slowest_us"] == 1000);
  CHECK(contains(run.json["verdict"]["text"].get<std::string>(), "leave out 1 stall of 3.01 ms"));
  CHECK(run.json["ranking"]["findings"][0]["action"] == "Warm up MatMulV2 [7, 64] [64, 64] at start-up");
  CHECK(run.json["ranking"]["findings"][0]["saving_us"] == 3010);
}

TEST_CASE("a stall with little free time was spent waiting for another rank") {
  MadeRun made;
  add_matmul_steps(made, 9, [&](int step, int kernel, int now) {
    const int length = step == 6 ? 2500 : 50;
    if (kernel == 5) made.add({"hcom_allReduce_", now, length, step});
    return kernel == 5 ? length : 0;
  });
  const CaptureRun run(made.write(false));
  CHECK(run.rows("stalls.csv") == Strings{"6,1005741,2510,10,,,MatMulV2"});
  CHECK(time_in_rows(run, "stall", "allReduce") == 2500);
  CHECK(contains(run.action("stall"), "the rank that stalls"));
}

TEST_CASE("a pause that every step has is no stall") {
  MadeRun made;
  add_matmul_steps(made, 6, [](int /*step*/, int kernel, int /*now*/) { return kernel == 5 ? 3000 : 0; });
  const CaptureRun run(made.write(false));
  CHECK_FALSE(std::filesystem::exists(run.out / "stalls.csv"));
  CHECK(time_in_rows(run, "long_gaps", "MatMulV2") == 6 * 3010);
}

TEST_CASE("a slow step without a stall is named, with the row that grew most") {
  MadeRun made;
  add_matmul_steps(made, 6, [&](int step, int /*kernel*/, int now) {
    if (step == 3) made.add({"Sort", now, 50, step});
    return step == 3 ? 50 : 0;
  });
  CHECK(contains(CaptureRun(made.write(false)).finding("slow_iteration"),
                 "number 3, with 1.5 ms. Sort grows most, by 500 µs"));
}

TEST_CASE("a kernel table alone shows a host that cannot launch fast enough, and a graph is not told so") {
  const auto with_gaps_of = [](int gap) {
    MadeRun made;
    for (int i = 0; i < 200; ++i) made.add({"MatMulV2", i * (10 + gap), 10, 1 + (i / 50)});
    return CaptureRun(made.write(false));
  };
  CHECK(with_gaps_of(20).action("short_kernels") == "Use graph mode: the host launches 50 kernels per step");
  CHECK_FALSE(contains(with_gaps_of(2).said(), "graph mode"));
}

TEST_CASE(
    "a cast within a run that can be fused is no conversion, and other runs are named by their kernels") {
  MadeRun made;
  for (int layer = 0, now = 0; layer < 12; ++layer) {
    for (const char* type : {"Cast", "Pows", "ReduceMean", "Add", "Rsqrt", "Mul", "MatMulV2", "Cast",
                             "MatMulV2", "Transpose", "Tril", "Sub", "MatMulV2"})
      made.add({type, (now += 10), 10, 1 + (layer / 4)});
  }
  const CaptureRun run(made.write(false));
  CHECK(run.found("fusable_rms_norm")["cost_us"] == 12 * 60);
  CHECK(run.found("fusable_rms_norm")["saving_us"] == 12 * 50);
  CHECK(run.found("conversions")["cost_us"] == 12 * 10);
  CHECK(run.action("repeated_run_1") == "Fuse the memory-bound kernels of Transpose, Tril, Sub");
}

TEST_CASE("a launch that blocks is the host's time") {
  const CaptureRun run(fixture("breakdown-cases/slow_launch_call/trace.json"));
  CHECK(run.rows("free_time.csv").at(0).starts_with("not_issued,cudaLaunchKernel,,59"));
  CHECK(contains(run.finding("long_gap"), "The host was in cudaLaunchKernel, for aten::conv2d."));
}

TEST_CASE("an activity that was on is not advised") {
  for (const char* name : {"gpu.json", "trace_view.json"})
    CHECK(contains(CaptureRun(fixture("breakdown-cases/activity_was_on") / name).finding("missing_tasks"),
                   "activity was on"));
}

TEST_CASE("ranges tell kernels apart where there are no ops") {
  const Scratch out;
  const std::string text =
      run({fixture("model-cases/ranges_only.json"), "-o", out.path(), "--all-tables"}).out;
  CHECK(contains(text.substr(text.find("Kernel time by module and op")), "dispatch"));
  CHECK(contains(text, "Exchanges with other ranks take 35 ms per step"));
}

TEST_CASE("a decode has the same free time in every file") {
  const CaptureRun run(fixture("server"), {"--step", "3"});
  CHECK(column(read_csv(run.out / "iterations.csv"), "free(us)") == Strings{"429"});
  CHECK(column(read_csv(run.out / "step_trace_time.csv"), "Free") == Strings{"429"});
  CHECK(run.json["ranking"]["device_free_us"] == 429);
}

TEST_CASE("the matmuls of a decode are judged by the bytes that they read") {
  CHECK(contains(CaptureRun(fixture("server")).finding("decode_matmuls"),
                 "662 µs per decode. They read 1,010 GB/s"));
}

TEST_CASE("a capture with only totals has steps without a start, and no iterations.csv") {
  const Scratch folder;
  write_file(folder / "ASCEND_PROFILER_OUTPUT/step_trace_time.csv",
             "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble\n"
             "1,900,50,0,50,50,1000,0\n");
  write_file(folder / "ASCEND_PROFILER_OUTPUT/communication.json", "{}");
  write_file(folder / "profiler_info_0.json", "{}");
  const CaptureRun run(folder.path());
  const Json step = run.json.at("tables").at("iterations").at(0);
  CHECK(step.at("duration_us") == 1000);
  CHECK(step.at("start_us").is_null());
  CHECK_FALSE(std::filesystem::exists(run.out / "iterations.csv"));
}

TEST_CASE("real captures have their stall, bubble and transfers" * needs_samples()) {
  const CaptureRun server(sample("gpu/sglang-decode.json.gz"));
  CHECK(std::lround(server.json["tables"]["stalls"][0]["duration_us"].get<double>() / 1000) == 463);
  CHECK(contains(server.said(), "takes 10.45 ms"));

  const CaptureRun stage(sample("captures/job-pipeline/rank_2_ascend_pt"), {"--top", "1000"});
  CHECK(std::lround(time_in_rows(stage, "transfer", "reduceScatter dp_cp") +
                    time_in_rows(stage, "transfer", "allGather dp_cp")) /
            100 ==
        595);
  CHECK(std::lround(time_in_rows(stage, "transfer", "allReduce embd") / 100) == 327);
  const CaptureRun first(sample("captures/job-pipeline/rank_0_ascend_pt"));
  CHECK(first.json["ranking"]["findings"][0]["kind"] == "pipeline_bubble");
  CHECK(CaptureRun(sample("captures/job-level1/rank0_ascend_pt")).json["ranking"]["findings"][0]["kind"] ==
        "waiting_for_ranks");
}

}  // namespace
}  // namespace ada::test
