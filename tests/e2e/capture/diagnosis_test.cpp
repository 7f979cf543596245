#include "tests/e2e/capture/made_capture.hpp"

// Made captures of today's hardware, each from its producer's source or a public report.
namespace ada::test {
namespace {

CaptureRun fault_case(const std::string& name) { return CaptureRun(fixture("capture-faults") / name); }

TEST_CASE("a collective's transfer and wait follow its kind of link") {
  const auto split = [](const char* name) {
    const Json collective = fault_case(name).json["tables"]["collectives"][0];
    const auto rounded = [](const Json& time) {
      return time.is_null() ? time : Json(std::lround(time.get<double>()));
    };
    return Json{rounded(collective["transfer_us"]), rounded(collective["wait_us"]), collective["waited_for"]};
  };
  CHECK(split("rdma") == Json{4795, 10, 1});
  CHECK(split("ub") == Json{2000, 40, 1});
  CHECK(split("ccu") == Json{nullptr, nullptr, nullptr});
  CHECK(split("local_wait")[2] == 1);
  CHECK(split("self_wait")[2] == 1);
}

TEST_CASE("a peer is named by its rank in the job, or else as a member of its group") {
  CHECK(contains(fault_case("subgroup").said(), "mostly for rank 2."));
  CHECK(contains(CaptureRun(made_capture()).said(), "mostly for rank 1 of its group"));
  CHECK_FALSE(contains(fault_case("rdma").said(), "rank 1"));
}

TEST_CASE("a level that is in effect is not advised") {
  for (const char* name : {"ccu", "mc2"}) CHECK_FALSE(contains(fault_case(name).said(), "Level1"));
}

TEST_CASE("a kernel that drives a collective neither computes nor is ranked") {
  const CaptureRun fused = fault_case("mc2");
  CHECK(fused.json["tables"]["steps"][0]["computing_us"] == 1080);
  CHECK(fused.json["tables"]["steps"][0]["not_overlapped_us"] == 2000);
  CHECK(fused.finding("ai_cpu").empty());

  const Scratch folder;
  const CaptureRun table(write_file(folder / "kernel_details.csv",
                                    "Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
                                    "add,Add,AI_CORE,0,10\n"
                                    "HcclLaunchAicpuKernel,HcclLaunchAicpuKernel,AI_CPU,10,900\n"
                                    "Default/Recv-op1/hcom_receive__586_0_1,hcom_receive_,HCCL,10,900\n"));
  CHECK(table.json["tables"]["op_types"].size() == 2);
  CHECK_FALSE(contains(table.json["ranking"]["owners"].dump(), "HcclLaunch"));
  CHECK(table.json["tables"]["steps"][0]["bubble_us"] == 900);
  CHECK(contains(read_file(table.out / "op_statistic.csv"), "HcclLaunchAicpuKernel,AI_CPU,1,900"));
}

TEST_CASE("a replayed task was launched by the replay, and is of its step") {
  for (const char* name : {"graph_captured", "graph_before"}) {
    CAPTURE(name);
    const CaptureRun run = fault_case(name);
    CHECK(run.json["tables"]["steps"].size() == 5);
    CHECK(contains(run.rows("free_time.csv").at(0),
                   "not_issued,enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__,,20000"));
    CHECK(run.found("data_loader")["cost_us"] == 20'000);
  }
  const Json worst = fault_case("graph_replay_ascend_pt").json["tables"]["free_by_source"][0];
  CHECK(worst["source"] == "engine.py(10): schedule");
  CHECK(worst["free_us"] == 20'000);
}

TEST_CASE("a graph whose kernels were not recorded is not called free") {
  const CaptureRun hidden = fault_case("graph_hidden_ascend_pt");
  CHECK(contains(hidden.finding("missing_graph_kernels"), "not idle for 8.01 ms: it runs a graph"));
  CHECK(contains(hidden.said(), "Idle, or not recorded"));
  CHECK(hidden.finding("device_free").empty());
  CHECK(hidden.rows("free_time.csv") == Strings{"launched,,,8100"});
  CHECK(fault_case("graph_replay_ascend_pt").finding("missing_graph_kernels").empty());
}

TEST_CASE("a task without a flow has the call of its connection id") {
  CHECK_FALSE(contains(read_file(fault_case("no_flows_ascend_pt").out / "free_time.csv"), "unlinked"));
}

TEST_CASE("MindSpore's host process is known, and is told no setting of PyTorch's") {
  const CaptureRun run = CaptureRun::on_trace(replaced(made_trace(), R"("Python")", R"("MindSpore")"));
  CHECK(run.rows("free_time.csv") == made_free_time());
  for (const char* setting : {"torch_npu", "non_blocking", "num_workers"})
    CHECK_FALSE(contains(run.said(), setting));
}

TEST_CASE("jit_compile is advised only where no aclnn op shows that it is off") {
  const CaptureRun made(made_capture());
  CHECK(made.found("jit_compile")["cost_us"] == 1200);
  CHECK(made.action("jit_compile").empty());
  CHECK(contains(CaptureRun::on_trace(replaced(made_trace(), "aclnnMm", "Mm")).action("jit_compile"),
                 "jit_compile=False"));
}

TEST_CASE("the action for a sync depends on the op that makes it") {
  const auto advice_with = [](const std::string& op) {
    return CaptureRun::on_trace(replaced(made_trace(), "aten::item", op)).action("sync");
  };
  CHECK(contains(advice_with("aten::item"), "Read values back less often"));
  CHECK(contains(advice_with("aten::copy_"), "non_blocking=True"));
  CHECK(contains(advice_with("wait_for_all"), "Remove the synchronize() call"));
  CHECK(advice_with("aten::nonzero").empty());
}

TEST_CASE("advice on kernels counts what nothing overlaps, and proposes only what the types support") {
  const auto run_on = [](const std::string& rows) {
    const Scratch folder;
    return CaptureRun(
        write_file(folder / "kernel_details.csv",
                   "Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,"
                   "Input Formats,Output Shapes,Output Data Types,Output Formats\n" +
                       rows));
  };
  const std::string matmul = "m,MatMul,AI_CORE,0,1000,,,,,,\n";
  CHECK(run_on(matmul + "s,Sort,AI_CPU,100,902,64,INT64,ND,64,INT64,ND\n").finding("ai_cpu").empty());
  const CaptureRun wide = run_on(matmul + "s,Sort,AI_CPU,900,300,64,INT64,ND,64,INT64,ND\n");
  CHECK(wide.finding("ai_cpu") == "Kernels on the slow AI CPU take 200 µs. All of it is Sort [64].");
  CHECK(wide.action("ai_cpu").starts_with("Give Sort int32 instead of int64"));
  CHECK(run_on(matmul + "s,Sort,AI_CPU,900,300,64,FLOAT,ND,64,FLOAT,ND\n").action("ai_cpu").empty());
  CHECK(run_on(matmul + "c,Cast,AI_CORE,1000,300,64,DT_BF16,ND,64,FLOAT,ND\n").finding("conversions") ==
        "Type and format conversions take 300 µs. All of it is Cast [64].");

  std::string unlike = matmul;
  for (const char* row : {"1000,5", "1010,5", "1020,9000", "11000,5"})
    unlike += std::string("hcom_allReduce__1_0_1,hcom_allReduce_,HCCL,") + row + ",,,,,,\n";
  CHECK(run_on(unlike).finding("outlier").empty());
}

TEST_CASE("the time before the first kernel, and one gap that is much of the time, get a sentence") {
  const CaptureRun made(made_capture());
  CHECK(contains(made.finding("before_first_kernel"), "3.3 ms before its first kernel"));
  CHECK(contains(made.finding("before_first_kernel"), "The host spends 3 ms of it in enumerate(DataLoader)"));
  CHECK(made.finding("long_gap").empty());
  CHECK(contains(CaptureRun(made_capture(), {"--step", "1"}).finding("long_gap"),
                 "A stall of 4.3 ms begins at 5.7 ms, in step 1"));
  CHECK(CaptureRun(made_capture(), {"--step", "2"}).finding("before_first_kernel").empty());
}

TEST_CASE("clocks that differ by as much as the gaps are a finding") {
  const auto with_gaps_of = [](int gap) {
    Json events = Json::array();
    for (const auto& [pid, name] : std::map<int, std::string>{{1, "CANN"}, {2, "Ascend Hardware"}})
      events.push_back({{"ph", "M"}, {"name", "process_name"}, {"pid", pid}, {"args", {{"name", name}}}});
    for (int i = 1; i <= 20; ++i) {
      const int start = i * (gap + 10);
      events.push_back({{"ph", "X"},
                        {"name", "Node@launch"},
                        {"pid", 1},
                        {"ts", start + 40},
                        {"dur", 2},
                        {"args", {{"connection_id", i}}}});
      events.push_back({{"ph", "X"},
                        {"name", "Add"},
                        {"pid", 2},
                        {"ts", start},
                        {"dur", 10},
                        {"args", {{"connection_id", i}, {"Task Type", "AI_CORE"}}}});
    }
    return CaptureRun::on_trace(events.dump(), {"--strict"});
  };
  CHECK(contains(with_gaps_of(30).finding("clock_skew"), "differ by about 40 µs: 100% of the tasks"));
  CHECK(with_gaps_of(30).result.err.empty());
  CHECK(with_gaps_of(1000).finding("clock_skew").empty());
}

TEST_CASE("a capture without the CPU's activity is told that, and not with_stack") {
  Json events = Json::array();
  for (const Json& event : made_events()) {
    if (event.value("cat", "") != "cpu_op") events.push_back(event);
  }
  const std::string said = CaptureRun::on_trace(events.dump()).said();
  CHECK(contains(said, "ProfilerActivity.CPU"));
  CHECK_FALSE(contains(said, "with_stack"));
}

TEST_CASE("a table and a timeline that do not cover the same kernels are a counted problem") {
  const std::string table = read_file(made_capture() / "ASCEND_PROFILER_OUTPUT/kernel_details.csv");
  const auto problems_of = [](const std::string& rows, const std::string& trace) {
    const Scratch folder;
    write_file(folder / "ASCEND_PROFILER_OUTPUT/kernel_details.csv", rows);
    write_file(folder / "ASCEND_PROFILER_OUTPUT/trace_view.json", trace);
    CHECK(CaptureRun(folder.path(), {"--strict"}).result.status == 3);
    return CaptureRun(folder.path()).result.err;
  };
  CHECK(
      contains(problems_of(table.substr(0, table.find("\n2,") + 1), made_trace()), "kernels_without_row: 2"));
  CHECK(contains(problems_of(replaced(table, "17600", "17700"), made_trace()), "timeline_of_another_run"));
  CHECK(
      contains(problems_of(table + "2,2,Add,Add,AI_CORE,1760000000019500.000,5,0,1,,,,,,,,,\n", made_trace()),
               "rows_without_kernel: 1"));
  CHECK(contains(problems_of(table, made_trace() + made_trace()), "joined_timelines: 1"));
}

TEST_CASE("a timeline that another program has saved again gives the same answer") {
  std::string text = made_trace();
  for (const char* id : {"11", "12", "13"})
    text = replaced(text, std::string("\"correlation_id\": ") + id,
                    std::string("\"correlation_id\": ") + id + ".0");
  REQUIRE(text != made_trace());
  CHECK(CaptureRun::on_trace(text).rows("free_time.csv") == made_free_time());
  CHECK(CaptureRun::on_trace(replaced(made_trace(), "/srv/job/", R"(/srv/\udce9\ud83d\ude00/)"))
            .rows("free_time.csv") == made_free_time());
}

TEST_CASE("kernels are booked to the op, range and line that issued them") {
  CHECK(CaptureRun(made_capture()).rows("device_time.csv") ==
        Strings{"forward,,aten::mm,,model.py(17): forward,2,4000",
                "forward,,aten::conv2d,,model.py(21): forward,2,2000"});
}

TEST_CASE("stacks beyond a bound are left out of a trace, and counted" * needs_native_run()) {
  std::string text = made_trace();
  std::string more;
  for (int i = 0; i < 4000; ++i) {
    const std::string stack =
        "/srv/job/train.py(1): f;" + std::string(4000, 'a') + "/torch/" + std::to_string(i);
    more +=
        ", " + Json{{"ph", "X"}, {"cat", "cpu_op"}, {"name", "aten::t"}, {"pid", 100},
                    {"tid", 7},  {"ts", i},         {"dur", 1},          {"args", {{"Call stack", stack}}}}
                   .dump();
  }
  const CaptureRun run = CaptureRun::on_trace(text.insert(text.rfind(']'), more), {"--reporter=sqlite"});
  CHECK(contains(run.result.err, "show only their source line"));
  CHECK(run.result.peak_rss < 64 * mebibyte);
}

}  // namespace
}  // namespace ada::test
