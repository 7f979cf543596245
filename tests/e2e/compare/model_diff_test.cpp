#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

// One pass of a server. The times are in microseconds.
struct ServerPass {
  int tokens = 4;
  int matmul = 100;  // of a layer
  int gap = 0;       // in its second layer
  int pause = 0;     // before it
};
using ServerPasses = std::vector<ServerPass>;

// The capture has no steps.
Path write_passes(const Path& path, const ServerPasses& passes, int layers = 4) {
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
  for (const auto& [tokens, matmul, gap, pause] : passes) {
    now += pause;
    add("GatherV2", 10, tokens, 512);
    for (int layer = 0; layer < layers; ++layer) {
      if (layer == 1) now += gap;
      add("RmsNorm", 10, tokens, 512);
      add("MatMulV2", matmul, tokens, 1536);
      add("FusedInferAttentionScore", 40, tokens, 512);
      add("MatMulV2", 50, tokens, 512);
    }
    const int requests = tokens <= 64 ? tokens : 1;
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
                   "The computing of rank 2 fell most (-2.965 ms), above all in MatMul"));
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
  CHECK(contains(result.err, "BEFORE has 2 kernels, and AFTER has 1"));
}

TEST_CASE("runs without steps compare by iteration, and the kind that grew most is judged") {
  const Scratch scratch;
  const auto serving = [&](const char* name, std::size_t decodes, int prefill_matmul) {
    ServerPasses passes(decodes, {4, 100});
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

  const Path larger = write_passes(scratch / "larger", ServerPasses(8, {4096, 2000}));
  CHECK(Json::parse(gated_diff(usual, larger, {"--json"}).out)["shapes_differ"] == true);
}

TEST_CASE("the gate cannot judge runs with other layers, other tokens or other kinds of iteration") {
  const Scratch scratch;
  const Path usual = write_passes(scratch / "usual", ServerPasses(6, {2048, 1000}), 8);
  const auto verdict_on = [&](const ServerPasses& passes, int layers) {
    const Result result = gated_diff(usual, write_passes(scratch / "other", passes, layers), {"--json"});
    CHECK(result.status == 1);
    CHECK(Json::parse(result.out)["same_work"] == false);
    return verdict_in(result);
  };
  const std::string opening = "The runs do not do the same work: ";
  CHECK(verdict_on(ServerPasses(6, {2048, 1000}), 6) == opening + "BEFORE has 8 layers, and AFTER has 6.");
  CHECK(verdict_on(ServerPasses(6, {1024, 500}), 8) ==
        opening + "the mean prefill has 2,048 tokens in BEFORE, and 1,024 in AFTER.");
  CHECK(verdict_on(ServerPasses(6), 8) == opening + "BEFORE has no decode, and AFTER has no prefill.");
  CHECK(Json::parse(gated_diff(usual, usual, {"--json"}).out)["same_work"] == true);
  CHECK(
      Json::parse(gated_diff(fixture("sn0.log"), fixture("sn0.log"), {"--json"}).out)["same_work"].is_null());
}

TEST_CASE("if only one side's tokens are known, the verdict opens with that doubt") {
  const Scratch scratch;
  const Path with_shapes = write_passes(scratch / "shapes", ServerPasses(6, {2048, 1000}));
  std::string bare;
  for (const std::string& row : lines(read_file(with_shapes)))
    bare += row.substr(0, std::min(row.find(",\""), row.find(",Input Shapes"))) + '\n';
  const Result result =
      gated_diff(with_shapes, write_file(scratch / "bare/kernel_details.csv", bare), {"--json"});
  CHECK(Json::parse(result.out)["same_work"].is_null());
  CHECK(verdict_in(result).starts_with("The runs may not do the same work: BEFORE has 2,048 tokens"));
}

TEST_CASE("a server's iterations are compared at the token counts that both sides have") {
  const Scratch scratch;
  const auto serving = [&](const char* name, std::size_t small, std::size_t large, int large_matmul) {
    ServerPasses passes(small, {4, 100});
    passes.insert(passes.end(), large, {32, large_matmul});
    return write_passes(scratch / name, passes);
  };
  const Path quiet = serving("quiet", 12, 4, 300);
  const Path busy = serving("busy", 4, 12, 300);
  const Result same = gated_diff(quiet, busy, {"--json"});
  CHECK(same.status == 0);
  CHECK(Json::parse(same.out)["gate"]["growth"] == 0);
  CHECK(Json::parse(same.out)["same_work"] == true);

  // Its median decode is a small one, and is faster than that of the busy server.
  const Result slower = gated_diff(busy, serving("slower", 12, 4, 400), {"--json"});
  CHECK(slower.status == 3);
  CHECK(Json::parse(slower.out)["by_shape"][0] == Json{{"type", "MatMulV2"},
                                                       {"input_shapes", "32,512;1536,512"},
                                                       {"calls_before", 48},
                                                       {"calls_after", 16},
                                                       {"before_us", 300},
                                                       {"after_us", 400}});
}

TEST_CASE("one stall passes the gate, stalls that recur fail it, and waits between requests never count") {
  const Scratch scratch;
  ServerPasses passes(12);
  passes[2] = passes[6] = passes[9] = {2048, 1000};
  const Path healthy = write_passes(scratch / "healthy", passes);
  ServerPasses waiting = passes;
  waiting[2].pause = waiting[6].pause = waiting[9].pause = 500'000;
  CHECK(gated_diff(healthy, write_passes(scratch / "waiting", waiting)).status == 0);

  passes[4].gap = 80'000;
  const Result once = gated_diff(healthy, write_passes(scratch / "once", passes));
  CHECK(once.status == 0);
  CHECK(contains(once.out, "AFTER has 1 stall of 80 ms."));
  passes[7].gap = 80'000;
  const Result twice = gated_diff(healthy, write_passes(scratch / "twice", passes), {"--json"});
  CHECK(twice.status == 3);
  CHECK(Json::parse(twice.out)["gate"]["growth"] == 0);
  CHECK(Json::parse(twice.out)["gate"]["mean"]["after_us"] == 900 + (80'000 / 8));
  CHECK(contains(twice.err, "mean decode time grew by more than the 5%"));
}

TEST_CASE("a stall in the baseline does not hide slower kernels") {
  const Scratch scratch;
  const auto table = [&](const char* name, int gap, int time) {
    return write_file(scratch / name / "kernel_details.csv",
                      fmt::format("Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
                                  "Add,Add,AI_CORE,100,{0}\nMul,Mul,AI_CORE,{1},{0}\n",
                                  time, 100 + time + gap));
  };
  const Result result = gated_diff(table("a", 12'000, 1000), table("b", 0, 1870), {"--json"});
  CHECK(result.status == 3);
  CHECK(verdict_in(result).starts_with("The run is slower by 87.0%: 2 ms → 3.74 ms."));
}

TEST_CASE("diff gives the median step that the capture's own text gives") {
  const Scratch scratch;
  const Path capture = fixture("train_ascend_pt");
  for (const std::string flag : {"--top=1", "--no-timeline"}) {
    const std::string verdict = verdict_in(gated_diff(capture, capture, {"--json", flag}));
    const std::size_t colon = verdict.find(": ");
    const std::string median = verdict.substr(colon + 2, verdict.size() - colon - 3);
    CHECK(contains(run({capture, "-o", scratch / "out", flag}, {.env = {"COLUMNS=200"}}).out,
                   "takes " + median));
  }
}

TEST_CASE("the rounds of a rank are one list of steps, and other repeated captures are refused") {
  const Scratch scratch;
  const auto write_round = [&](const std::string& name, int step, const std::vector<int>& times) {
    std::string table = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n";
    int now = step * 100'000;
    for (const int time : times) {
      table += fmt::format("{},Add,Add,AI_CORE,{},{}\n", step++, now, time);
      now += time;
    }
    write_file(scratch / name / "profiler_info_0.json", "{}");
    write_file(scratch / name / "ASCEND_PROFILER_OUTPUT/kernel_details.csv", table);
  };
  write_round("one/a_ascend_pt", 1, {100, 100, 100});
  write_round("two/a_ascend_pt", 1, {100, 100, 100});
  write_round("two/b_ascend_pt", 11, {100, 900});
  const Result pooled = gated_diff(scratch / "one", scratch / "two", {"--json"});
  CHECK(pooled.status == 0);
  CHECK(pooled.err.empty());
  CHECK(Json::parse(pooled.out)["spread"]["after"]["steps"] == 5);
  const Result total = gated_diff(scratch / "one", scratch / "two", {"--op=Add"});
  CHECK(total.status == 1);
  CHECK(contains(total.err, "BEFORE has 3 steps, and AFTER has 5"));

  write_round("two/c_ascend_pt", 1, {100, 100, 100});
  const Result repeated = gated_diff(scratch / "one", scratch / "two");
  CHECK(repeated.status == 1);
  CHECK(contains(repeated.err, "AFTER has several captures of rank 0"));
}

TEST_CASE("the gate cannot judge a side that lost device records, whichever side it is") {
  const Scratch scratch;
  const Path whole = fixture("jobs/slow/rank0/kernel_details.csv");
  Strings rows = lines(read_file(whole));
  rows[4] = "a,damaged,row";
  const Path damaged =
      write_file(scratch / "damaged/kernel_details.csv", fmt::format("{}\n", fmt::join(rows, "\n")));
  const Result before = gated_diff(damaged, whole, {"--gate=computing", "-o", scratch / "diff.html"});
  CHECK(before.status == 1);
  CHECK(contains(before.err, "BEFORE lost device records"));
  CHECK(contains(read_file(scratch / "diff.html"), "wrong_cell_count"));
  CHECK(contains(gated_diff(whole, damaged).err, "cannot judge: AFTER lost device records"));
  CHECK(gated_diff(whole, damaged, {"--allow-incomplete"}).status == 0);
}

TEST_CASE("differences of card, versions, level and environment are listed") {
  const Scratch scratch;
  const auto capture = [&](const char* name, const char* cann, const char* level, const char* algorithm,
                           int cores) {
    const Path folder = scratch / name;
    write_passes(folder / "ASCEND_PROFILER_OUTPUT", ServerPasses(4));
    write_file(folder / "profiler_info.json",
               Json{{"cann_version", cann},
                    {"torch_npu_version", "2.7.1"},
                    {"config", {{"experimental_config", {{"_profiler_level", level}}}}}}
                   .dump());
    write_file(folder / "profiler_metadata.json", Json{{"ENV_VARIABLES", {{"HCCL_ALGO", algorithm}}}}.dump());
    write_file(folder / "PROF_1/device_0/info.json.0",
               fmt::format(R"({{"DeviceInfo": [{{"ai_core_num": {}, "aic_frequency": "1800"}}]}})", cores));
    return Path(folder);
  };
  const Result result = gated_diff(capture("a_ascend_pt", "8.3", "Level1", "", 24),
                                   capture("b_ascend_pt", "9.1", "Level2", "ring", 20), {"--json"});
  CHECK(Json::parse(result.out)["setup"] == R"([
      {"name": "CANN", "before": "8.3", "after": "9.1"},
      {"name": "HCCL_ALGO", "before": "not set", "after": "ring"},
      {"name": "card", "before": "24 AI cores at 1800 MHz", "after": "20 AI cores at 1800 MHz"},
      {"name": "profiler level", "before": "Level1", "after": "Level2"}])"_json);
}

TEST_CASE("the gate cannot judge a filter that a capture with only totals ignores, and the page names it") {
  const Scratch scratch;
  const Path totals = scratch / "totals";
  write_file(totals / "ASCEND_PROFILER_OUTPUT/step_trace_time.csv",
             "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble\n"
             "1,900,50,0,50,50,1000,0\n");
  write_file(totals / "ASCEND_PROFILER_OUTPUT/communication.json", "{}");
  write_file(totals / "profiler_info_0.json", "{}");
  CHECK(gated_diff(totals, totals).status == 0);
  const Result result = gated_diff(totals, totals, {"--from=10us", "-o", scratch / "diff.html"});
  CHECK(result.status == 1);
  CHECK(contains(result.err, "has a capture with only totals"));
  CHECK(contains(read_file(scratch / "diff.html"), "--from 10"));
}

TEST_CASE("a GPU's trace against an NPU's names the op that is slower, and its module") {
  const Scratch scratch;
  const Result result =
      gated_diff(write_block_trace(scratch / "gpu.json", true, 100),
                 write_block_trace(scratch / "npu/trace_view.json", false, 350), {"--json"});
  CHECK(result.status == 3);
  CHECK(verdict_in(result) ==
        "A step is slower by 83.3% on the NPU than on the GPU: 300 µs → 550 µs. The largest increase is in "
        "computing (+240 µs), above all in aten::linear (+250 µs), mainly from Block/Mlp.");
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
  CHECK(answer["same_work"] == true);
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
