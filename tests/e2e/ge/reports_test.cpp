#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

using Files = std::map<std::string, std::string>;

Files reports_of(const std::string& log, Strings flags = {}) {
  const Scratch out;
  flags.insert(flags.end(), {"-", "-o", out.path()});
  const Result result = run(flags, {.input = log});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return read_files(out.path());
}

std::string trace_of(const GeLog& log, const Strings& flags = {}) {
  return reports_of(log.dump(), flags).at("stdin_tracing_0.json");
}

Strings weights_of(const GeLog& log) {
  return column(parse_csv(reports_of(log.dump()).at("stdin_summary_0.csv")), "w-percent");
}

std::string type_of_execution(const Strings& events) {
  GeLog log;
  for (Nanos at = 10; const std::string& event : events) {
    log.span("Add", event, at, at + 5);
    at += 10;
  }
  const Files files = reports_of(log.span("Model", "Execute", 0, 1000).dump(), {"--reporter=single-op"});
  return parse_csv(files.at("single-op/stdin_single_op_summary_0.csv")).at(1).at(0);
}

}  // namespace

TEST_CASE("the CSV reports, byte for byte") {
  GeLog log;
  log.span("", "Tiling", 0, 7).span("a,\"b\"", "OpExecute", 1000, 3000).span("", "Tiling", 1500, 2493);
  const Files files = reports_of(log.span("Add", "Compute", 4000, 16'360).dump());
  CHECK(files.at("stdin_op_stat_0.csv") ==
        "name,event,duration(us)\r\n"
        ",[Tiling],0.007\r\n"
        "\"[a,\"\"b\"\"]\",[OpExecute],2.0\r\n"
        "\"[a,\"\"b\"\"]\",[Tiling],0.993\r\n"
        "[Add],[Compute],12.36\r\n");
  CHECK(files.at("stdin_summary_0.csv") ==
        "event,count,avg(us),total(us),w-percent\r\n"
        "[Tiling],2,0.5,1.0,0.5\r\n"
        "[OpExecute],1,2.0,2.0,1.0\r\n");
}

TEST_CASE("the summary is weighted by the first outer event whose total is not 0") {
  GeLog log;
  CHECK(std::stod(weights_of(log.span("A", "Tiling", 0, 100)).at(0)) == 0);
  CHECK(weights_of(log.span("A", "AclCompileAndExecuteV2", 1000, 1200)).at(0) == "0.5");
  CHECK(weights_of(log.span("A", "Execute", 2000, 2400)).at(0) == "0.25");
  CHECK(weights_of(log.span("A", "OpExecute", 3000, 3800)).at(0) == "0.125");
  CHECK(weights_of(log.span("A", "AclCompileAndExecute", 4000, 4000)).at(0) == "0.125");
  CHECK(weights_of(log.span("A", "AclCompileAndExecute", 5000, 6000)).at(0) == "0.1");
}

TEST_CASE("the trace counts from the start of the UTC day") {
  GeLog log;
  log.thread(7)
      .span("Add", "OpExecute", 1, 2001)
      .span("", "Tiling", 500, 1750)
      .span("Add", "Compute", 3000, 4000);
  CHECK(Json::parse(trace_of(log)) ==
        Json::parse(R"({"baseTimeNanoseconds":1699920000000000000,"traceEvents":[
    {"name":"[Add]@[OpExecute]","ph":"X","pid":"Host CPU","tid":7,"ts":80000000000.001,"dur":2.0},
    {"name":"[Tiling]","ph":"X","pid":"Host CPU","tid":7,"ts":80000000000.5,"dur":1.25},
    {"name":"[Add]@[Compute]","ph":"X","pid":"Device","tid":1,"ts":80000000003.0,"dur":1.0}]})"));
}

TEST_CASE("absolute times keep every digit") {
  const GeLog log = GeLog().span("Add", "OpExecute", 1, 2001);
  const std::string object = trace_of(log, {"--absolute-time"});
  CHECK(contains(object, "1700000000000000.001"));
  CHECK(Json::parse(object).value("baseTimeNanoseconds", Nanos{0}) == 0);
  const std::string array = trace_of(log, {"--trace-format=array"});
  CHECK(contains(array, "1700000000000000.001"));
  CHECK(Json::parse(array) == Json::parse(object).at("traceEvents"));
}

TEST_CASE("an empty dump gives valid, empty reports") {
  CHECK(Json::parse(trace_of({})).at("traceEvents") == Json::array());
  CHECK(Json::parse(trace_of({}, {"--trace-format=array"})) == Json::array());
  CHECK(weights_of({}).empty());
}

TEST_CASE("the trace is shown in nanoseconds when a tenth of the spans are under a microsecond") {
  GeLog log = GeLog().span("Add", "Tiling", 0, 999);
  for (Nanos at = 1000; at < 10'000; at += 1000) log.span("Add", "Tiling", at, at + 1000);
  CHECK(Json::parse(trace_of(log)).value("displayTimeUnit", "") == "ns");
  CHECK_FALSE(Json::parse(trace_of(log.span("Add", "Tiling", 20'000, 21'000))).contains("displayTimeUnit"));
}

TEST_CASE("an execution's type follows from its launches") {
  const std::string core = "LaunchKernelWithFlag";
  const std::string atomic = "AtomicLaunchKernelWithHandle";
  const std::string cpu = "AicpuLaunchTfKernel";
  CHECK(type_of_execution({core, atomic, core}) == "subgraph");
  CHECK(type_of_execution({core, cpu, "SyncStream"}) == "subgraph");
  CHECK(type_of_execution({atomic, "LaunchKernelWithHandle"}) == "aicore_atomic_clean");
  CHECK(type_of_execution({atomic, "AtomicLaunchKernelWithFlag"}) == "aicore_atomic_clean");
  CHECK(type_of_execution({"LaunchMixKernelWithFlag", "CopyFlowLaunch"}) == "aicore_single_op");
  CHECK(type_of_execution({"LaunchMixKernelWithHandle", "SyncStream"}) == "aicore_type_3");
  CHECK(type_of_execution({cpu, "Execute"}) == "aicpu_single_op");
  CHECK(type_of_execution({"SyncStream", "AicpuLaunchCCKernel"}) == "aicpu_type_3");
  CHECK(type_of_execution({atomic}) == "others");
  CHECK(type_of_execution({"LaunchHcomKernel"}) == "others");
}

TEST_CASE("single-op sums up each type, from the spans on the execution's own track") {
  GeLog log;
  log.span("Model", "Execute", 0, 1000).span("Add", "LaunchKernelWithFlag", 100, 350);
  log.span("Model", "Execute", 2000, 5000).thread(2).span("Add", "LaunchKernelWithFlag", 2100, 2200);
  const Files files = reports_of(log.dump(), {"--reporter=single-op"});
  CHECK(files.size() == 6);
  CHECK(files.at("single-op/stdin_single_op_summary_0.csv") ==
        "execution_type,count,count-percent,arg(us),total(us),time-percent\r\n"
        "aicore_single_op,1,0.5,1.0,1.0,0.25\r\n"
        "others,1,0.5,3.0,3.0,0.75\r\n"
        "all,2,1.0,2.0,4.0,1.0\r\n");
  CHECK(files.at("single-op/stdin_aicore_single_op_summary_0.csv") ==
        "event,count,avg(us),total(us),w-percent\r\n"
        "[Execute],1,1.0,1.0,1.0\r\n"
        "[LaunchKernelWithFlag],1,0.25,0.25,0.25\r\n");
}

TEST_CASE("single-op with no execution gives one warning and no files of its own") {
  const Scratch out;
  const Result result = run({fixture("sn0.log"), "-o", out.path(), "--reporter=single-op"});
  CHECK(result.status == 0);
  CHECK(lines(result.err).size() == 1);
  CHECK(contains(result.err, "[Execute]"));
  CHECK(list_files(out.path()).size() == 3);
  CHECK_FALSE(std::filesystem::exists(out / "single-op"));
}

}  // namespace ada::test
