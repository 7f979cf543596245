#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "grammars/gpu/names.hpp"
#include "tests/stages/structure/model_simulator.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// Kernels by their starts, in microseconds. Only their order and the pauses between them are kept.
std::vector<MadeKernel> in_order(std::vector<std::pair<double, MadeKernel>> timed) {
  std::ranges::stable_sort(timed, {}, [](const auto& item) { return item.first; });
  std::vector<MadeKernel> kernels;
  double busy_until = timed.front().first;
  for (auto& [start, kernel] : timed) {
    kernel.pause = std::llround(std::max(0.0, start - busy_until) * 1e3);
    busy_until = std::max(busy_until, start + static_cast<double>(kernel.duration) / 1e3);
    kernels.push_back(kernel);
  }
  return kernels;
}

std::vector<MadeKernel> kernels_of_table(const Path& path) {
  const Rows table = read_csv(path);
  const Strings types = column(table, "Type");
  const Strings starts = column(table, "Start Time(us)");
  const Strings durations = column(table, "Duration(us)");
  const Strings inputs = column(table, "Input Shapes");
  const Strings streams = column(table, "Stream ID");
  std::vector<std::pair<double, MadeKernel>> timed;
  for (std::size_t i = 0; i < types.size(); ++i) {
    MadeKernel kernel{.type = types[i],
                      .input_shapes = inputs[i] == "N/A" ? "" : inputs[i],
                      .duration = std::llround(std::stod(durations[i]) * 1e3),
                      .stream = streams[i] == "N/A" ? 0 : std::stoi(streams[i])};
    std::erase(kernel.input_shapes, '"');
    timed.emplace_back(std::stod(starts[i]), kernel);
  }
  return in_order(timed);
}

std::vector<MadeKernel> kernels_of_gpu_trace(const Path& path) {
  const Json trace = Json::parse(run_command({"gunzip", "-c", path}).out);
  std::vector<std::pair<double, MadeKernel>> timed;
  for (const Json& event : trace["traceEvents"]) {
    if (event.value("cat", "") != "kernel") continue;
    const std::string type = gpu::kernel_type(event["name"].get<std::string>());
    timed.emplace_back(event["ts"].get<double>(),
                       MadeKernel{.type = type.starts_with("nccl") ? "hcom_allReduce_" : type,
                                  .duration = std::llround(event["dur"].get<double>() * 1e3),
                                  .stream = event["args"]["stream"].get<int>()});
  }
  return in_order(timed);
}

// Without marks, and with any one type renamed, each count is right or is not given. 0 stands for none.
void check_renamings(const std::vector<MadeKernel>& kernels, std::uint64_t iterations, std::int64_t layers) {
  const auto unchanged = structure_of(kernels);
  CHECK(unchanged->iterations->size() == iterations);
  CHECK(unchanged->layers.value_or(0) == layers);
  std::set<std::string> types;
  for (const MadeKernel& kernel : kernels) {
    if (!kernel.type.starts_with("hcom")) types.insert(kernel.type);
  }
  for (const std::string& type : types) {
    for (const std::string name : {"Zqx", "ZqxAttnFwd"}) {
      INFO(type, " as ", name);
      std::vector<MadeKernel> renamed = kernels;
      for (MadeKernel& kernel : renamed) {
        if (kernel.type == type) kernel.type = name;
      }
      const auto found = structure_of(renamed);
      CHECK((found->basis == structure::Basis::none || found->iterations->size() == iterations));
      CHECK(found->layers.value_or(layers) == layers);
    }
  }
}

TEST_CASE("renaming a kernel of a hybrid model or an MoE gives no wrong count") {
  check_renamings(kernels_of_table(fixture("model-cases/kda_attn_res.csv")), 3, 4);
  check_renamings(kernels_of_table(fixture("model-cases/fused_experts.csv")), 3, 6);
}

TEST_CASE("renaming a kernel of a real capture gives no wrong count" * needs_samples()) {
  const auto table = [](const std::string& capture) {
    return kernels_of_table(sample("captures/" + capture) / "ASCEND_PROFILER_OUTPUT/kernel_details.csv");
  };
  check_renamings(table("job-pipeline/rank_0_ascend_pt"), 1, 14);
  check_renamings(table("job-pipeline/rank_2_ascend_pt"), 1, 14);
  check_renamings(table("single-2026_ascend_pt"), 5, 0);
  check_renamings(kernels_of_gpu_trace(sample("gpu/qwen-h100.json.gz")), 1, 24);
  check_renamings(kernels_of_gpu_trace(sample("gpu/vllm-decode.json.gz")), 1, 24);
  check_renamings(kernels_of_gpu_trace(sample("gpu/sglang-decode.json.gz")), 1, 36);
  check_renamings(kernels_of_gpu_trace(sample("gpu/ddp-a100.json.gz")), 3, 0);
}

}  // namespace
}  // namespace ada::test
