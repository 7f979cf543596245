#include <algorithm>

#include "tests/e2e/capture/made_capture.hpp"

// The inputs in fixtures/model-cases are made after real captures that once got a wrong answer.
namespace ada::test {
namespace {

Path model_case(const std::string& name) { return fixture("model-cases/" + name); }

Strings efficiency_column(const CaptureRun& run, std::string_view name) {
  return column(read_csv(run.out / "efficiency.csv"), name);
}

// In microseconds.
double time_of_family(const CaptureRun& run, const std::string& family) {
  for (const Json& row : run.json["tables"]["families"]) {
    if (row["family"] == family) return row["total_us"];
  }
  return 0;
}

TEST_CASE("a kernel with Attn in its name that only mixes residuals makes no layer") {
  const CaptureRun run(model_case("kda_attn_res.csv"));
  CHECK(run.json["structure"]["layers"] == 4);
  CHECK(column(read_csv(run.out / "iterations.csv"), "kind") == Strings(3, "decode"));
  CHECK(column(read_csv(run.out / "iterations.csv"), "tokens") == Strings(3, "1"));
  // The last layer is the only one of its kind, and none of it counts to the head.
  CHECK(run.json["tables"]["parts"][1]["part"] == "LM head");
  CHECK(run.json["tables"]["parts"][1]["total_us"] == 297);
  CHECK(run.json["tables"]["parts"][2]["total_us"] == 29);
}

TEST_CASE("experts that run inside an exchange leave no TFLOPS for the iteration") {
  const CaptureRun run(model_case("fused_experts.csv"));
  CHECK(run.json["structure"]["layers"] == 6);
  CHECK_FALSE(contains(run.json["verdict"].dump(), "TFLOPS"));
}

TEST_CASE("template arguments tell FlashAttention 3 from a matmul") {
  const CaptureRun run(model_case("flash_attention_3.json"));
  CHECK(run.json["structure"] == Json{{"iterations", 4}, {"partial", 0}, {"basis", "ranges"}, {"layers", 4}});
  CHECK(column(read_csv(run.out / "iterations.csv"), "duration(us)").at(0) == "9508");
  CHECK(contains(read_file(run.out / "layer.csv"), "cutlass::device_kernel<flash::FlashAttnFwdSm90>"));
}

TEST_CASE("a GPU's MoE exchange is an exchange, and its plain all-reduce is a collective") {
  CHECK(time_of_family(CaptureRun(model_case("ranges_only.json")), "exchange") == 70'000);
  const Scratch folder;
  const std::string text = replaced(read_file(model_case("ranges_only.json")), "dpsk::ep::internode::combine",
                                    "(anonymous namespace)::multimem_all_reduce_kernel");
  const CaptureRun run(write_file(folder / "trace.json", text));
  CHECK(time_of_family(run, "communication") == 40'000);
  CHECK(run.rows("collectives.csv").size() == 10);
}

TEST_CASE("a kernel gets the shapes of the op around its launch, whatever its External id") {
  CHECK(efficiency_column(CaptureRun(model_case("external_id.json")), "TFLOPS") ==
        Strings{"18.791", "1.157"});
}

TEST_CASE("whole dimensions may be written as floats") {
  const Scratch folder;
  const std::string text = replaced(read_file(model_case("external_id.json")), "8192,", "8192.0,");
  CHECK(efficiency_column(CaptureRun(write_file(folder / "trace.json", text)), "TFLOPS") ==
        Strings{"18.791", "1.157"});
}

TEST_CASE("a rate above the card's peak is left out") {
  const CaptureRun run(fixture("gpu/train.pt.trace.json"), {"--peak-tflops=50"});
  CHECK(efficiency_column(run, "TFLOPS") == Strings{""});
  CHECK(efficiency_column(CaptureRun(fixture("gpu/train.pt.trace.json"), {"--peak-tflops=312"}), "TFLOPS") ==
        Strings{"114.532"});
}

TEST_CASE("every form of grouped matmul agrees with its counters") {
  const CaptureRun run(model_case("grouped.csv"));
  const Strings flops = efficiency_column(run, "flops");
  CHECK(std::ranges::count(flops, "1924145348608") == 9);
  CHECK(Strings(flops.begin() + 9, flops.end()) == Strings{"206158430208", "137438953472", "137438953472"});
}

TEST_CASE("the counters tell a card's rate in FP32") {
  CHECK(efficiency_column(CaptureRun(model_case("fp32_peak_950.csv")), "of_peak").back() == "0.701");
}

TEST_CASE("an old trace's backward pass is known by its nodes") {
  CHECK(CaptureRun(model_case("old_backward.json")).rows("device_time.csv") ==
        Strings{"backward,,aten::mm,,,3,600", "forward,,aten::linear,,,3,300"});
}

TEST_CASE("kernels without a time are left out and counted") {
  const CaptureRun run(model_case("zero_time.json"));
  CHECK(contains(run.result.err, "untimed_tasks: 2"));
  CHECK(run.rows("iterations.csv").size() == 4);
  CHECK(time_of_family(run, "matmul") == 18'000);
  CHECK(CaptureRun(model_case("zero_time.json"), {"--strict"}).result.status != 0);
}

}  // namespace
}  // namespace ada::test
