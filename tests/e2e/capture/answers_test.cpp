#include <fmt/core.h>

#include "tests/e2e/capture/made_capture.hpp"

namespace ada::test {
namespace {

// Microseconds after the made capture's start.
Json made_span(int pid, int tid, const std::string& name, std::int64_t from, std::int64_t to,
               const Json& more = Json::object()) {
  Json event{
      {"ph", "X"},       {"name", name}, {"pid", pid}, {"tid", tid}, {"ts", 1'760'000'000'000'000 + from},
      {"dur", to - from}};
  event.update(more);
  return event;
}

CaptureRun run_with_events(const std::vector<Json>& more, const Strings& flags = {}) {
  Json events = made_events();
  for (const Json& event : more) events.push_back(event);
  return CaptureRun::on_trace(events.dump(), flags);
}

TEST_CASE("a capture gives free time, syncs, collectives, host calls, steps and the memory peak") {
  const CaptureRun made(made_capture());
  CHECK(made.result.err.empty());
  CHECK(made.json["format"] == "kernels");
  CHECK(made.json["spans"] == 6);
  CHECK(made.rows("free_time.csv") == made_free_time());
  CHECK(made.rows("syncs.csv") == Strings{"aclrtSynchronizeStream,train.py(52): train,2,5460,2730"});
  CHECK(made.rows("collectives.csv") == Strings{"1,hcom_allReduce__586_0_1,0,2000,500,1500,1,20000000,40",
                                                "2,hcom_allReduce__586_1_1,0,2000,500,1500,1,20000000,40"});
  CHECK(made.rows("host_ops.csv").at(3) == "aclopCompileAndExecute,2,5040,5000");
  CHECK(made.rows("step_trace_time.csv") == Strings{"1,3000,2000,0,2000,5000,10000,0,2000,3300,10000",
                                                    "2,3000,2000,0,2000,700,5700,0,2000,3300,10000"});
  CHECK(contains(made.finding("memory_peak"), "302 MiB in step 2, in an allocator pool of 512 MiB"));
  const Json& alive = made.json["tables"]["memory_peak"];
  CHECK(alive[0]["bytes"] == 256 * mebibyte);
  CHECK(alive[1]["op"] == "aten::mm");
  CHECK(alive[2]["bytes"] == 14 * mebibyte);
}

TEST_CASE("a capture's verdict comes first, and then the advice by what it could save") {
  const Scratch out;
  const std::string text = run({made_capture(), "-o", out.path()}).out;
  CHECK(lines(text).at(1).starts_with("Rank 0: 2 steps; 15.7 ms on the device. A step takes 10 ms (median;"));
  CHECK(lines(text).size() <= 40);
  CHECK(text.find("waiting for the host") < text.find("What to change"));
  CHECK(text.find("1. Raise the DataLoader's num_workers") < text.find("Read values back less often"));
  CHECK(text.find("Read values back less often") < text.find("Largest kernel types"));
  CHECK(contains(text, "Largest kernel types"));
}

TEST_CASE("--step, a window and --side cut a capture, and the parts still add up") {
  const CaptureRun first(made_capture(), {"--step", "1"});
  CHECK(first.rows("step_trace_time.csv") ==
        Strings{CaptureRun(made_capture()).rows("step_trace_time.csv").at(0)});
  CHECK(first.rows("free_time.csv").at(0) == made_free_time().at(0));
  CHECK(first.rows("collectives.csv").size() == 1);
  CHECK(CaptureRun(made_capture(), {"--step", "2"}).rows("free_time.csv") ==
        Strings{"queued,aclopCompileAndExecute,,600", "launched,,,100"});
  CHECK(CaptureRun(made_capture(), {"--step", "1-2"}).rows("free_time.csv") == made_free_time());
  CHECK(contains(CaptureRun(made_capture(), {"--step", "7"}).result.err, "Its steps go from 1 to 2."));
  CHECK(contains(CaptureRun(fixture("sn0.log"), {"--step", "1"}).result.err,
                 "--step needs a capture that has steps"));
  CHECK(CaptureRun(made_capture(), {"--from", "2500us", "--to", "2650us"}).rows("free_time.csv") ==
        Strings{"queued,aclopCompileAndExecute,,100", "launched,,,50"});

  const auto spans_of = [](const char* side) {
    return CaptureRun(made_capture(), {"--reporter=spans", "--side", side})
        .rows("kernel_details_spans_0.csv")
        .size();
  };
  CHECK(spans_of("device") == 6);
  CHECK(spans_of("host") == 34);
  CHECK(spans_of("both") == 40);
  CHECK(CaptureRun(made_capture(), {"--no-timeline"}).json["files"] ==
        Json{"op_statistic.csv", "step_trace_time.csv", "efficiency.csv", "breakdown.csv", "iterations.csv"});
}

TEST_CASE("a sync does not count again in the runtime, and garbage collection is named") {
  const CaptureRun made = run_with_events(
      {made_span(200, 100, "Runtime@aclrtSynchronizeStream", 6320, 9030),
       made_span(700, 100, "GC", 9100, 9900),
       {{"ph", "M"}, {"name", "process_name"}, {"pid", 700}, {"args", {{"name", "Python GC"}}}}});
  CHECK(made.rows("syncs.csv") == Strings{"aclrtSynchronizeStream,train.py(52): train,2,5460,2730"});
  CHECK(made.found("gc_free_time")["cost_us"] == 800);
}

TEST_CASE(
    "a Python function is a source only in a user's file, and files that share a name show more of their "
    "path") {
  const Json python{{"cat", "python_function"}};
  const CaptureRun made = run_with_events(
      {made_span(100, 100, "job/train.py(60): log", 9100, 9400, python),
       made_span(100, 100, "torch/x.py(1): f", 9400, 9500, python),
       made_span(100, 100, "<built-in method to of Tensor object at 0xffa0>", 9500, 9520, python),
       made_span(100, 100, "aten::t", 9600, 9630,
                 {{"cat", "cpu_op"}, {"args", {{"Call stack", "/srv/other/model.py(5): f"}}}})});
  const std::string table = read_file(made.out / "free_time.csv");
  for (const char* row : {",train.py(60): log,300", "torch/x.py(1): f,,100", "Tensor object>,,20",
                          "aten::t,other/model.py(5): f,30", "aten::mm,job/model.py(17): forward,100"})
    CHECK(contains(table, row));
  CHECK(made.found("profiler_overhead")["figure"].get<double>() == doctest::Approx(420.0 / 15'700));
}

TEST_CASE("tasks without a launch are unlinked, and slow kinds of kernel get advice") {
  const auto task = [](const char* name, std::int64_t from, const char* type) {
    return made_span(300, 2, name, from, from + 400, {{"args", {{"Task Type", type}}}});
  };
  const CaptureRun made =
      run_with_events({task("trans_TransData_1", 19'100, "KERNEL_AIVEC"), task("Unique3", 19'500, "AI_CPU"),
                       task("MEMCPY_ASYNC", 25'000, "SDMA_SQE")});
  CHECK(contains(read_file(made.out / "free_time.csv"), "unlinked,,,100\r"));
  CHECK(made.found("conversions")["cost_us"] == 400);
  CHECK(contains(made.finding("ai_cpu"), "Unique"));
  CHECK(contains(made.result.err, "its own Overlap Analysis says 6 ms"));
}

TEST_CASE("a sync after every short kernel is named as such") {
  std::vector<Json> events;
  for (int i = 0; i < 40; ++i) {
    const std::int64_t at = 19'100 + (i * 20);
    events.push_back(made_span(200, 100, "AscendCL@aclrtSynchronizeStream", at + 1, at + 9));
    events.push_back(made_span(300, 2, "Add", at + 2, at + 4, {{"args", {{"Task Type", "AI_CORE"}}}}));
    events.push_back(made_span(200, 100, "", at, at,
                               {{"ph", "s"}, {"cat", "HostToDevice"}, {"id", fmt::format("flow {}", i)}}));
    events.push_back(made_span(300, 2, "", at + 2, at + 2,
                               {{"ph", "f"}, {"cat", "HostToDevice"}, {"id", fmt::format("flow {}", i)}}));
  }
  const CaptureRun made = run_with_events(events);
  CHECK(contains(made.finding("launch_blocking"), "42 syncs for 46 tasks"));
  CHECK(made.found("short_kernels")["cost_us"] > 0);
}

TEST_CASE("several devices are kept apart, each report with a column for them") {
  Json events = made_events();
  for (Json event : made_events()) {
    if (event["pid"] != 300) continue;
    event["pid"] = 301;
    if (event["name"] == "process_labels") event["args"]["labels"] = "NPU 5";
    events.push_back(event);
  }
  const CaptureRun made = CaptureRun::on_trace(events.dump());
  CHECK(column(read_csv(made.out / "step_trace_time.csv"), "Device_id") == Strings{"0", "0", "5", "5"});
  const std::string table = read_file(made.out / "free_time.csv");
  CHECK(contains(table, "free(us),device"));
  CHECK(contains(table, "not_issued,aten::item,train.py(52): train,10,0"));
  CHECK(contains(table, "not_issued,aclrtSynchronizeStream,train.py(52): train,2040,5"));
  CHECK(contains(made.json["verdict"]["text"].get<std::string>(), "summed over 2 devices"));
}

TEST_CASE("a timeline says what it cannot show, and which setting would") {
  Json events = Json::array();
  for (Json event : made_events()) {
    if (event.contains("args")) event["args"].erase("Call stack");
    if ((event["pid"] != 200 || event["ph"] == "s") && (event["pid"] != 400 || event["tid"] == 0))
      events.push_back(event);
  }
  const CaptureRun made = CaptureRun::on_trace(events.dump());
  CHECK(contains(made.finding("missing_level"), "profiler_level=Level1"));
  CHECK(contains(made.finding("missing_stacks"), "with_stack=True"));
  CHECK(made.rows("collectives.csv").at(0) == "1,hcom_allReduce__586_0_1,0,2000,,,,20000000,");
  CHECK(contains(read_file(made.out / "free_time.csv"), "queued,Dequeue@Conv2D,,1200"));
}

std::map<std::string, double> sums_by(const Rows& table, const Strings& keys, const std::string& figure) {
  std::map<std::string, double> sums;
  const Strings figures = column(table, figure);
  Strings names(figures.size());
  for (const std::string& key : keys)
    std::ranges::transform(names, column(table, key), names.begin(), [&](const auto& name, const auto& part) {
      return key == keys[0] ? part : fmt::format("{} {}", name, part);
    });
  for (std::size_t i = 0; i < names.size(); ++i)
    sums[names[i]] += figures[i].empty() ? 0 : std::stod(figures[i]);
  return sums;
}

TEST_CASE("real captures agree with the reference, and with the vendor's steps" * needs_samples()) {
  for (const auto& item : Rows{{"job-level0-rank0", "job-level0/rank0_ascend_pt"},
                               {"job-level1-rank0", "job-level1/rank0_ascend_pt"},
                               {"job-level1-rank1", "job-level1/rank1_ascend_pt"},
                               {"db-level0-rank0", "db-level0/rank0_ascend_pt"},
                               {"db-level1-rank0", "db-level1/rank0_ascend_pt"},
                               {"db-level1-rank1", "db-level1/rank1_ascend_pt"},
                               {"single-2026", "single-2026_ascend_pt"},
                               {"trace_view_2024", "loose/trace_view_2024.json"},
                               {"msprof_0_2_1", "loose/msprof_0_2_1.json"}}) {
    CAPTURE(item[0]);
    const Json expected = read_json(sample("captures/expected/" + item[0] + ".json"));
    const CaptureRun real(sample("captures/" + item[1]));
    CHECK(real.result.err.empty());
    const auto check_sums = [&](const char* key, std::map<std::string, double> sums) {
      for (const auto& entry : expected[key].items())
        CHECK(std::abs(sums[entry.key()] - entry.value().get<double>()) < 0.01);
    };
    const Rows free_time = read_csv(real.out / "free_time.csv");
    const Rows steps = read_csv(real.out / "step_trace_time.csv");
    check_sums("free_by_cause_us", sums_by(free_time, {"cause"}, "free(us)"));
    check_sums("free_by_call_us", sums_by(free_time, {"cause", "call"}, "free(us)"));
    check_sums("free_by_source_us", sums_by(free_time, {"source"}, "free(us)"));
    check_sums("syncs_by_source_us", sums_by(read_csv(real.out / "syncs.csv"), {"source"}, "blocked(us)"));
    check_sums("host_steps_us", sums_by(steps, {"Step"}, "Host"));
    for (const Json& collective : real.json["tables"].value("collectives", Json::array())) {
      for (const char* key : {"duration_us", "transfer_us", "waited_for"})
        CHECK(collective[key] == expected["collectives"][collective["name"].get<std::string>()][key]);
    }
    const Path vendors = sample("captures/" + item[1]) / "ASCEND_PROFILER_OUTPUT/step_trace_time.csv";
    if (!std::filesystem::exists(vendors)) continue;
    for (const char* figure : {"Computing", "Communication", "Free", "Preparing"}) {
      for (const auto& [step, time] : sums_by(read_csv(vendors), {"Step"}, figure))
        CHECK(std::abs(sums_by(steps, {"Step"}, figure)[step] - time) < 1);
    }
  }
}

}  // namespace
}  // namespace ada::test
