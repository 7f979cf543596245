#include <fmt/format.h>

#include <map>
#include <set>

#include "tests/e2e/capture/made_capture.hpp"

namespace ada::test {
namespace {

Path table_of_sample(const std::string& capture) {
  return sample(capture) / "ASCEND_PROFILER_OUTPUT/kernel_details.csv";
}

// "1 of 14"
std::string iterations_and_layers(const Path& input) {
  const Json found = CaptureRun(input).json["structure"];
  return fmt::format("{} of {}", found["iterations"].dump(), found["layers"].dump());
}

TEST_CASE("real captures have the same iterations and layers with their steps and without" *
          needs_samples()) {
  const std::map<std::string, std::string> answers{{"captures/job-pipeline/rank_0_ascend_pt", "1 of 14"},
                                                   {"captures/job-pipeline/rank_2_ascend_pt", "1 of 14"},
                                                   {"captures/single-2026_ascend_pt", "5 of null"}};
  for (const auto& [capture, answer] : answers) {
    CHECK(iterations_and_layers(sample(capture)) == answer);
    std::string table = read_file(table_of_sample(capture));
    table.replace(table.find("Step Id"), 7, "Unknown");
    const Scratch folder;
    CHECK(iterations_and_layers(write_file(folder / "kernel_details.csv", table)) == answer);
  }
}

TEST_CASE("a GPU's traces have their iterations, layers and rates, and no advice for an NPU" *
          needs_samples()) {
  CHECK(iterations_and_layers(sample("gpu/ddp-a100.json.gz")) == "3 of null");
  CHECK(iterations_and_layers(sample("gpu/vllm-decode.json.gz")) == "1 of 24");
  CHECK(iterations_and_layers(sample("gpu/sglang-decode.json.gz")) == "1 of 36");
  const CaptureRun qwen(sample("gpu/qwen-h100.json.gz"), {"--peak-tflops=989"});
  CHECK(qwen.json["structure"] ==
        Json{{"iterations", 1}, {"partial", 1}, {"basis", "marks"}, {"layers", 24}});
  CHECK(qwen.json["tables"]["efficiency"][0]["flops"] == 2.0 * 8944 * 1024 * 2816);
  CHECK(qwen.json["tables"]["efficiency"][0]["of_peak"].get<double>() == doctest::Approx(0.62).epsilon(0.01));
  CHECK_FALSE(contains(qwen.result.out, "torch_npu"));
}

TEST_CASE("the cycles in which mac was busy bear out every formula" * needs_samples()) {
  std::set<std::string> checked_types;
  for (const std::string capture :
       {"captures/job-pipeline/rank_0_ascend_pt", "captures/job-pipeline/rank_2_ascend_pt",
        "captures/job-level1/rank0_ascend_pt", "captures/single-2026_ascend_pt"}) {
    const Json efficiency = CaptureRun(table_of_sample(capture), {"--top=1000"}).json["tables"]["efficiency"];
    std::map<std::pair<std::string, std::string>, Json> flops;
    for (const Json& row : efficiency) flops[{row["type"], row["input_shapes"]}] = row["flops"];

    const Rows table = read_csv(table_of_sample(capture));
    const Strings type = column(table, "Type");
    const Strings shapes = column(table, "Input Shapes");
    const Strings data_types = column(table, "Input Data Types");
    const Strings in_hf32 = column(table, "HF32 Eligible");
    const Strings cycles = column(table, "aic_total_cycles");
    const Strings ratio = column(table, "aic_mac_ratio");
    for (std::size_t i = 0; i < type.size(); ++i) {
      const bool has_three_channels = shapes[i].starts_with("\"32,1,224,224");
      if (!(type[i].starts_with("MatMul") || type[i].starts_with("Conv") || type[i].starts_with("Flash")) ||
          has_three_channels)
        continue;
      INFO(type[i], " of ", shapes[i]);
      const Json& work = flops[{type[i], shapes[i].substr(1, shapes[i].size() - 2)}];
      REQUIRE(work.is_number());
      const double fp32_rate = in_hf32[i] == "YES" ? 4096 : 2048;
      const double rate = data_types[i].starts_with("DT_BF16") ? 8192 : fp32_rate;
      const double load = work.get<double>() / (std::stod(cycles[i]) * std::stod(ratio[i])) / rate;
      CHECK(load < 1.01);
      // The hardware pads small matmuls and the edges of images, and all in FP32 are such.
      if (rate > 2048) CHECK(load > (rate == 8192 ? 0.84 : 0.7));
      checked_types.insert(type[i]);
    }
  }
  CHECK(checked_types.size() == 7);
}

TEST_CASE("a pipeline's last stage gets its slow matmul and its cross entropy as advice" * needs_samples()) {
  const CaptureRun run(sample("captures/job-pipeline/rank_2_ascend_pt"));
  CHECK(run.json["peak_tflops"].get<double>() == doctest::Approx(270.336));
  CHECK(contains(run.finding("slow_shape"),
                 "[4096, 151936] [151936, 1024] takes 36.82 ms per step, at 69.2 TFLOPS"));
  CHECK(contains(run.action("fusable_cross_entropy"), "torch_npu.npu_cross_entropy_loss"));
  CHECK(CaptureRun(sample("captures/job-pipeline/rank_0_ascend_pt")).finding("slow_shape").empty());
}

}  // namespace
}  // namespace ada::test
