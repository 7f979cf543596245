#include "tests/e2e/capture/made_capture.hpp"

// fixtures/gpu/train.pt.trace.json is the program of fixtures/train_ascend_pt, in two steps of 8 ms.
namespace ada::test {
namespace {

Path gpu_trace() { return fixture("gpu/train.pt.trace.json"); }

CaptureRun run_on_gpu_text(const std::string& text, const Strings& flags = {}) {
  const Scratch folder;
  return CaptureRun(write_file(folder / "trace.json", text), flags);
}

TEST_CASE("a GPU's trace gets all that a capture gets") {
  const CaptureRun run(gpu_trace());
  CHECK(run.result.err.empty());
  CHECK(run.json["format"] == "gpu-trace");
  CHECK(run.json["rank"] == 0);
  CHECK(run.rows("step_trace_time.csv") == Strings{"1,2100,1790,0,1790,4110,8000,0,1790,3150,8000",
                                                   "2,2100,1790,0,1790,0,3890,0,1790,3150,8000"});
  CHECK(run.rows("free_time.csv").at(0) == "not_issued,queue.py(154): get,train.py(38): train,5974");
  CHECK(run.rows("syncs.csv") == Strings{"cudaStreamSynchronize,train.py(38): train,2,6280,3140"});
  CHECK(run.rows("collectives.csv") ==
        Strings{"1,allreduce,0,1790,,,,20000000,", "2,allreduce,0,1790,,,,20000000,"});
  CHECK(run.rows("device_time.csv") ==
        Strings{"forward,Net,aten::mm,,model.py(15): forward,2,2400",
                "forward,Net,aten::conv2d,features,model.py(15): forward,2,1800", ",,,,,1,400"});
  CHECK(run.json["tables"]["shapes"][0]["type"] == "cutlass::Kernel2");
  CHECK(run.json["tables"]["shapes"][0]["input_shapes"] == "4096,4096;4096,4096");
  CHECK(contains(run.finding("memory_peak"), "288 MiB in step 1, in an allocator pool of 512 MiB"));
  CHECK(contains(run.action("sync"), "values back less often"));
  for (const char* word : {"NPU", "npu", "ASCEND", "Level1", "CANN"}) CHECK_FALSE(contains(run.said(), word));
}

TEST_CASE("a Python function that is its own source line is named once") {
  const std::string text = replaced(read_file(gpu_trace()), "queue.py(154): get", "data/images.py(7): load");
  CHECK(run_on_gpu_text(text, {"--step=1"})
            .finding("long_gap")
            .ends_with("The host was at images.py(7): load."));
  CHECK(CaptureRun(gpu_trace(), {"--step=1"}).finding("long_gap").ends_with("get, at train.py(38): train."));
}

TEST_CASE("the table by module and op is shown only with --all-tables") {
  const Scratch out;
  CHECK_FALSE(contains(run({gpu_trace(), "-o", out.path()}).out, "Kernel time by module and op"));
  CHECK(contains(run({gpu_trace(), "-o", out.path(), "--all-tables"}).out, "Kernel time by module and op"));
}

TEST_CASE("a GPU's trace keeps its rank when another program has rewritten the number") {
  Json trace = Json::parse(read_file(gpu_trace()));
  for (const Json& rank : {Json(3), Json(3.0), Json("3")}) {
    trace["distributedInfo"]["rank"] = rank;
    CHECK(run_on_gpu_text(trace.dump()).json["rank"] == 3);
  }
}

TEST_CASE("a GPU's trace has steps to choose, and the page, the native trace and SQLite") {
  const CaptureRun run(gpu_trace(), {"--step=2", "--reporter=basic,html,perfetto,sqlite"});
  CHECK(run.rows("collectives.csv").size() == 1);
  CHECK(run.rows("device_time.csv").at(0) == "forward,Net,aten::mm,,model.py(15): forward,1,1200");
  for (const char* ending : {".html", ".pftrace", ".sqlite"})
    CHECK(contains(run.json["files"].dump(), ending));
}

TEST_CASE("a GPU's trace is known however it is saved, piped or ordered") {
  const std::string text = read_file(gpu_trace());
  const Strings expected = CaptureRun(gpu_trace()).rows("device_time.csv");
  const Json trace = Json::parse(text);
  const std::string large(3 << 20, ']');
  const Json events_last{
      {"a", {large, {{"traceEvents", 1}}}}, {"traceEvents", trace["traceEvents"]}, {"z", large}};
  for (const std::string& saved :
       {trace.dump(2), trace["traceEvents"].dump(), "\xEF\xBB\xBF" + text, events_last.dump()}) {
    const CaptureRun run = run_on_gpu_text(saved, {"--strict"});
    REQUIRE(run.result.status == 0);
    CHECK(run.rows("device_time.csv") == expected);
  }
  CHECK(CaptureRun("-", {}, text).rows("device_time.csv") == expected);
}

TEST_CASE("a cut or damaged GPU trace gives what is whole, with counted problems") {
  const std::string text = read_file(gpu_trace());
  const CaptureRun cut = run_on_gpu_text(text.substr(0, text.find("ProfilerStep#2")));
  CHECK(cut.rows("step_trace_time.csv").size() == 1);
  CHECK(contains(cut.result.err, "unclosed_timeline"));
  const std::string damaged = replaced(text, R"("name": "features")", R"("name": "features)");
  CHECK(contains(run_on_gpu_text(damaged).result.err, "damaged_events: 2"));
  CHECK(run_on_gpu_text(damaged, {"--strict"}).result.status == 3);
}

TEST_CASE("of ops with the same times, the first in a GPU's trace is the outer one") {
  Json trace = Json::parse(read_file(gpu_trace()));
  Json events = Json::array();
  for (const Json& event : trace["traceEvents"]) {
    if (event["name"] == "aten::mm") {
      events.push_back(event);
      events.back().update({{"name", "aten::linear"}, {"args", Json::object()}});
    }
    events.push_back(event);
  }
  trace["traceEvents"] = events;
  CHECK(contains(run_on_gpu_text(trace.dump()).rows("device_time.csv").at(0), "aten::linear"));
}

TEST_CASE("real traces agree with the reference on device time" * needs_samples()) {
  Rows cases{{"job-level1-rank0", "captures/job-level1/rank0_ascend_pt"},
             {"two-ranks-rank0", "gpu/two-ranks/rank0.json.gz"},
             {"two-ranks-rank1", "gpu/two-ranks/rank1.json.gz"}};
  for (const std::string name : {"ddp-a100", "qwen-h100", "qwen-mi300", "resnet-mi300", "sglang-decode",
                                 "vllm-decode", "vllm-prefill"})
    cases.push_back({name, "gpu/" + name + ".json.gz"});
  for (const Strings& item : cases) {
    CAPTURE(item[0]);
    const Json expected = read_json(sample("model-answers/" + item[0] + ".json"));
    const CaptureRun real(sample(item[1]));
    CHECK(real.result.err.empty());
    const Rows table = read_csv(real.out / "device_time.csv");
    const Strings totals = column(table, "total(us)");
    for (const std::string key : {"pass", "op", "module"}) {
      std::map<std::string, double> sums;
      for (std::size_t i = 0; const std::string& name : column(table, key))
        sums[name] += std::stod(totals[i++]);
      for (const auto& entry : expected["by_" + key + "_us"].items()) {
        CAPTURE(entry.key());
        CHECK(std::abs(sums[entry.key()] - entry.value().get<double>()) < 0.1);
      }
    }
    double free = 0;
    for (const std::string& cell : column(read_csv(real.out / "free_time.csv"), "free(us)"))
      free += std::stod(cell);
    CHECK(std::abs(free - expected["free_us"].get<double>()) < 0.01);
  }
}

}  // namespace
}  // namespace ada::test
