#include <algorithm>

#include "tests/e2e/capture/made_capture.hpp"

namespace ada::test {
namespace {

// Ten steps of 1 ms. Each launches a kernel and waits for it, but the device's records lack some of these.
Json steps_without_kernels(bool is_of_gpu, const std::vector<int>& lost, const std::string& other_call) {
  Json events = Json::array();
  const auto add = [&](int pid, const std::string& name, const char* category, int start, int duration,
                       const Json& args) {
    events.push_back({{"ph", "X"},
                      {"name", name},
                      {"cat", category},
                      {"pid", pid},
                      {"tid", 1},
                      {"ts", start},
                      {"dur", duration},
                      {"args", args}});
  };
  for (int pid = 1; const char* name : {"Python", "CANN", "Ascend Hardware"}) {
    if (!is_of_gpu)
      events.push_back({{"ph", "M"}, {"name", "process_name"}, {"pid", pid++}, {"args", {{"name", name}}}});
  }
  const int runtime = is_of_gpu ? 1 : 2;
  if (!other_call.empty()) add(runtime, other_call, "cuda_runtime", 1005, 1, Json::object());
  for (int step = 0; step < 10; ++step) {
    const int time = 1000 * (step + 1);
    Json args{{is_of_gpu ? "correlation" : "connection_id", step + 1}};
    add(1, "ProfilerStep#" + std::to_string(step), is_of_gpu ? "user_annotation" : "cpu_op", time, 990,
        Json::object());
    add(runtime, is_of_gpu ? "cudaLaunchKernel" : "Node@launch", is_of_gpu ? "cuda_runtime" : "", time + 40,
        20, args);
    args.update(is_of_gpu ? Json{{"device", 0}, {"stream", 7}} : Json{{"Task Type", "AI_CORE"}});
    if (std::ranges::count(lost, step) == 0)
      add(3, "matmul", is_of_gpu ? "kernel" : "", time + 80, 800, args);
  }
  return is_of_gpu ? Json{{"schemaVersion", 1}, {"traceEvents", events}} : events;
}

CaptureRun run_without_kernels(bool is_of_gpu, const std::vector<int>& lost,
                               const std::string& other_call = "") {
  const Scratch folder;
  return CaptureRun(write_file(folder / (is_of_gpu ? "trace.json" : "trace_view.json"),
                               steps_without_kernels(is_of_gpu, lost, other_call).dump()));
}

TEST_CASE("launches whose tasks are lost are counted, wherever they are") {
  for (const bool is_of_gpu : {false, true}) {
    CAPTURE(is_of_gpu);
    CHECK(run_without_kernels(is_of_gpu, {}).json["problems"] == Json::object());
    for (const std::vector<int>& lost : {std::vector{0, 1}, {4, 6}, {8, 9}}) {
      const CaptureRun run = run_without_kernels(is_of_gpu, lost);
      CHECK(run.json["problems"] == Json{{"launches_without_tasks", 2}});
      CHECK(contains(run.result.err, "2 of 10 launches have no task"));
    }
  }
}

TEST_CASE("launches into a graph need no tasks") {
  CHECK(run_without_kernels(true, {0}, "cudaStreamBeginCapture").json["problems"] == Json::object());
}

}  // namespace
}  // namespace ada::test
