#include <fmt/core.h>

#include <cmath>
#include <utility>
#include <vector>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

Result gated_diff(const Path& before, const Path& after, const Strings& flags = {}) {
  Strings arguments{"diff", before, after, "--fail-above=5"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return run(arguments);
}

std::string verdict_in(const Result& result) { return Json::parse(result.out)["verdict"]; }

// A server's passes over four layers, each as its tokens and the time of a layer's matmul. It has no steps.
Path write_passes(const Path& path, const std::vector<std::pair<int, int>>& passes) {
  std::string table =
      "Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,Input "
      "Formats,Output Shapes,Output Data Types,Output Formats\n";
  int now = 1000;
  const auto add = [&](const char* type, int time, int rows, int width) {
    table += fmt::format(
        "{0},{0},AI_CORE,{1},{2},\"\"\"{3},512;{4},512\"\"\",DT_BF16;DT_BF16,ND;ND,\"\"\"{3},{4}\"\"\",DT_"
        "BF16,ND\n",
        type, now, time, rows, width);
    now += time;
  };
  for (const auto& [tokens, matmul] : passes) {
    add("GatherV2", 10, tokens, 512);
    for (int layer = 0; layer < 4; ++layer) {
      add("RmsNorm", 10, tokens, 512);
      add("MatMulV2", matmul, tokens, 1536);
      add("FusedInferAttentionScore", 40, tokens, 512);
      add("MatMulV2", 50, tokens, 512);
    }
    const int requests = tokens == 4 ? 4 : 1;
    add("MatMulV2", 80, requests, 32000);
    add("ArgMaxV2", 10, requests, 32000);
  }
  return write_file(path / "kernel_details.csv", table);
}

Json trace_event(const std::string& category, const std::string& name, int pid, int start, int duration,
                 Json args) {
  return {{"ph", "X"}, {"cat", category},         {"name", name},    {"pid", pid},
          {"tid", 7},  {"ts", 1'000'000 + start}, {"dur", duration}, {"args", std::move(args)}};
}

// One step in which a Block runs an Attention and an Mlp, as either vendor's profiler writes it.
Path write_block_trace(const Path& path, bool is_gpu, int linear) {
  Json events = Json::array();
  const Json none = Json::object();
  if (!is_gpu) {
    for (const auto& [pid, name] : {std::pair(1, "Python"), {2, "CANN"}, {3, "Ascend Hardware"}})
      events.push_back(
          {{"ph", "M"}, {"name", "process_name"}, {"pid", pid}, {"tid", 0}, {"args", {{"name", name}}}});
  }
  events.push_back(
      trace_event(is_gpu ? "user_annotation" : "cpu_op", "ProfilerStep#1", 1, 0, 400 + linear, none));
  events.push_back(trace_event("python_function", "nn.Module: Block_0", 1, 5, 90, none));
  const auto add = [&](int id, const char* module, const char* op, const char* kernel, int start,
                       int duration) {
    events.push_back(
        trace_event("python_function", fmt::format("nn.Module: {}_0", module), 1, id * 20, 15, none));
    events.push_back(trace_event("cpu_op", op, 1, (id * 20) + 1, 10, none));
    const Json link{{is_gpu ? "correlation" : "connection_id", id}};
    events.push_back(is_gpu ? trace_event("cuda_runtime", "cudaLaunchKernel", 1, (id * 20) + 2, 2, link)
                            : trace_event("", "Node@launch", 2, (id * 20) + 2, 2, link));
    events.push_back(trace_event(is_gpu ? "kernel" : "", kernel, is_gpu ? 0 : 3, start, duration, link));
    events.back()["args"].update(is_gpu ? Json{{"device", 0}, {"stream", 7}}
                                        : Json{{"Task Type", "AI_CORE"}});
  };
  add(1, "Attention", is_gpu ? "aten::scaled_dot_product_attention" : "npu::npu_fusion_attention",
      is_gpu ? "flash_fwd_kernel" : "FlashAttentionScore", 100, is_gpu ? 200 : 190);
  add(2, "Mlp", "aten::linear", is_gpu ? "sm90_xmma_gemm_bf16" : "MatMulV2", 300, linear);
  return write_file(path, (is_gpu ? Json{{"traceEvents", events}} : events).dump());
}

}  // namespace

TEST_CASE(
    "a job that got faster credits the rank that did, with or without profiler_info files, and -q is quiet") {
  const Scratch scratch;
  REQUIRE(run_shell(
              "cp -r '" + fixture("jobs").string() + "' jobs; chmod -R u+w jobs; rm jobs/*/*/profiler_info*",
              {.cwd = scratch.path()})
              .status == 0);
  for (const Path& jobs : {fixture("jobs"), scratch / "jobs"}) {
    CHECK(contains(verdict_in(gated_diff(jobs / "slow", jobs / "healthy", {"--json"})),
                   "the computing of rank 2 fell most (-2.965 ms), above all in MatMul"));
  }
  const Result quiet = gated_diff(fixture("jobs/healthy"), fixture("jobs/slow"), {"-q"});
  CHECK(quiet.status == 3);
  CHECK(quiet.out.empty());

  for (const char* name : {"a", "b"})
    write_file(scratch / "nameless" / name / "kernel_details.csv",
               read_file(fixture("jobs/slow/rank0/kernel_details.csv")));
  CHECK(contains(gated_diff(scratch / "nameless", scratch / "nameless").err, "give the ranks of 2 captures"));
}

TEST_CASE("the gate does not pass an AFTER that has lost its timeline, or stops in its first step") {
  const Scratch scratch;
  const Path table = fixture("train_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv");
  const Path bare = write_file(scratch / "bare/kernel_details.csv", read_file(table));
  const Result lost = gated_diff(fixture("train_ascend_pt"), bare);
  CHECK(lost.status == 1);
  CHECK(contains(lost.err, "AFTER has no timeline"));
  CHECK(gated_diff(fixture("train_ascend_pt"), bare, {"--allow-incomplete"}).status == 0);
  CHECK(gated_diff(fixture("train_ascend_pt"), bare, {"--no-timeline"}).status == 0);

  const Path whole = fixture("jobs/slow/rank0/kernel_details.csv");
  const Strings rows = lines(read_file(whole));
  const Result stopped =
      gated_diff(whole, write_file(scratch / "cut/kernel_details.csv", rows[0] + '\n' + rows[1] + '\n'));
  CHECK(stopped.status == 1);
  CHECK(contains(stopped.err, "stops within its first step"));
  CHECK(gated_diff(whole, write_file(scratch / "one/kernel_details.csv",
                                     fmt::format("{}\n{}\n{}\n{}\n", rows[0], rows[1], rows[2], rows[3])))
            .status == 0);
}

TEST_CASE("without steps or iterations, the gate cannot judge profiles of different lengths") {
  const Scratch scratch;
  const std::string table =
      "Name,Type,Accelerator Core,Start Time(us),Duration(us)\nAdd,Add,AI_CORE,100,10\n";
  const Result result =
      gated_diff(write_file(scratch / "a/kernel_details.csv", table + "Mul,Mul,AI_CORE,110,10\n"),
                 write_file(scratch / "b/kernel_details.csv", table));
  CHECK(result.status == 1);
  CHECK(contains(result.err, "BEFORE has 2 kernels where AFTER has 1"));
}

TEST_CASE("runs without steps compare by iteration, and the kind that grew most is judged") {
  const Scratch scratch;
  const auto serving = [&](const char* name, std::size_t decodes, int prefill_matmul) {
    std::vector<std::pair<int, int>> passes(decodes, {4, 100});
    passes.insert(passes.begin() + 2, 2, {2048, prefill_matmul});
    return write_passes(scratch / name, passes);
  };
  const Path usual = serving("usual", 10, 1000);
  const Result longer = gated_diff(usual, serving("longer", 30, 1000), {"--json"});
  CHECK(longer.status == 0);
  CHECK(Json::parse(longer.out)["gate"]["basis"] == "iteration");
  CHECK(Json::parse(longer.out)["gate"]["growth"] == 0);

  const Result slower = gated_diff(usual, serving("slower", 30, 1500), {"--json"});
  CHECK(slower.status == 3);
  CHECK(verdict_in(slower).starts_with("A prefill is slower"));
  CHECK(Json::parse(slower.out)["by_family"][0] ==
        Json{{"name", "matmul"}, {"before_us", 4280}, {"after_us", 6280}, {"change_us", 2000}});
  CHECK(Json::parse(slower.out)["shapes_differ"] == false);

  const Path larger = write_passes(scratch / "larger", std::vector<std::pair<int, int>>(8, {4096, 2000}));
  CHECK(Json::parse(gated_diff(usual, larger, {"--json"}).out)["shapes_differ"] == true);
}

TEST_CASE("a GPU's trace against an NPU's names the op that is slower, and its module") {
  const Scratch scratch;
  const Result result =
      gated_diff(write_block_trace(scratch / "gpu.json", true, 100),
                 write_block_trace(scratch / "npu/trace_view.json", false, 350), {"--json"});
  CHECK(result.status == 3);
  CHECK(verdict_in(result) ==
        "A step is slower by 50.0% on the NPU than on the GPU: 500 µs → 750 µs on the host, most of all in "
        "computing "
        "(+240 µs), and there in aten::linear (+250 µs) of Block/Mlp.");
  const Json answer = Json::parse(result.out);
  CHECK(answer["by_op"][1]["name"] == "aten::scaled_dot_product_attention / npu::npu_fusion_attention");
  CHECK(answer["by_op"][1]["change_us"] == -10);
  CHECK(answer["by_module"][0]["name"] == "Block/Mlp");
  CHECK(answer["by_family"][0]["name"] == "matmul");
}

TEST_CASE("two GPUs' traces compare without the kernels from before the profile" * needs_samples()) {
  const Json answer = Json::parse(
      run({"diff", sample("gpu/qwen-h100.json.gz"), sample("gpu/qwen-mi300.json.gz"), "--json"}).out);
  const auto near = [](double value, double within) {
    return doctest::Approx(value).epsilon(within / std::abs(value));
  };
  CHECK(answer["parts"][0]["before_us"].get<double>() == near(31'760, 5));
  CHECK(answer["parts"][0]["after_us"].get<double>() == near(29'740, 5));
  CHECK(answer["by_op"][0]["name"] == "aten::linear");
  CHECK(answer["by_op"][0]["change_us"].get<double>() == near(2763.7, 0.1));
  CHECK(answer["by_op"][1]["name"] == "aten::mul");
  CHECK(answer["by_op"][1]["change_us"].get<double>() == near(-2211.6, 0.1));
  CHECK(answer["shapes_differ"] == false);
}

TEST_CASE("the ranks of a GPU's job match their collectives by order" * needs_samples()) {
  const Scratch scratch;
  REQUIRE(run({sample("gpu/two-ranks"), "-o", scratch / "out", "-q"}).status == 0);
  const Json job = Json::parse(run({"merge", scratch / "out", "--json"}).out);
  CHECK(job["collectives"] == 20);
  CHECK(job["unmatched"] == 0);
  CHECK(job["world_size"] == 128);
}

}  // namespace ada::test
