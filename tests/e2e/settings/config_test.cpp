#include <fmt/core.h>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

Result config(std::string_view content, Strings flags = {}, const std::string& name = "options.json") {
  const Scratch scratch;
  flags.insert(flags.begin(), {"config", write_file(scratch / name, content)});
  return run(flags);
}

Json report(std::string_view content, const std::string& name = "options.json") {
  const Result result = config(content, {"--json"}, name);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return Json::parse(result.out);
}

// Both are the insides of an object. Options that `wanted` does not name are not compared.
void check_effective(const std::string& given, const std::string& wanted,
                     const std::string& name = "options.json") {
  CAPTURE(given);
  const Json effective = report("{" + given + "}", name)["effective"];
  const Json values = Json::parse("{" + wanted + "}");
  for (const auto& [key, value] : values.items())
    CHECK_MESSAGE(effective.at(key).dump() == value.dump(), key);
}

void check_dynamic(const std::string& given, const std::string& wanted) {
  check_effective(given, wanted, "profiler_config.json");
}

Strings changed(std::string_view content) {
  Strings options;
  const Json changes = report(content)["changes"];
  for (const Json& change : changes) options.push_back(change["option"]);
  return options;
}

std::string domains(std::string_view include, std::string_view exclude) {
  return fmt::format(R"("mstx_domain_include":{},"mstx_domain_exclude":{})", include, exclude);
}

TEST_CASE("config: nothing given is valid") {
  const Json empty = report("{}");
  CHECK(empty["changes"].empty());
  CHECK(empty["effective"] == Json::parse(R"({"profiler_level":"Level0","aic_metrics":"AiCoreNone",
    "l2_cache":false,"record_op_args":false,"op_attr":false,"sys_io":false,"sys_interconnection":false,
    "mstx":false,"msprof_tx":false,"data_simplification":true,"gc_detect_threshold":null,
    "export_type":["text"],"host_sys":[],"mstx_domain_include":[],"mstx_domain_exclude":[]})"));
}

TEST_CASE("config: --list has the allowed sets") {
  const Json options = Json::parse(run({"config", "--list", "--json"}).out)["experimental"];
  CHECK(options.size() == 15);
  CHECK(options["profiler_level"]["choices"].get<Strings>() ==
        Strings{"Level0", "Level1", "Level2", "Level_none"});
  CHECK(options["export_type"]["choices"].get<Strings>() == Strings{"text", "db"});
  const Strings metrics{"AiCoreNone",  "PipeUtilization", "ArithmeticUtilization", "Memory",
                        "MemoryL0",    "MemoryUB",        "ResourceConflictRatio", "L2Cache",
                        "MemoryAccess"};
  CHECK(options["aic_metrics"]["choices"].get<Strings>() == metrics);
  const std::string text = run({"config", "--list"}).out;
  for (const std::string& metric : metrics) CHECK(contains(text, metric));
  for (const std::string& line : lines(text)) CHECK(line.size() <= 80);
}

TEST_CASE("config: domains need markers, and the include list wins") {
  const std::string none = domains("[]", "[]");
  const std::string both = domains(R"(["x"])", R"(["y"])");
  check_effective(R"("msprof_tx":false,"mstx":false,)" + both, none);
  check_effective(R"("msprof_tx":1,"mstx":2)", R"("msprof_tx":false,"mstx":false)");
  for (const std::string tx : {R"("msprof_tx":true)", R"("mstx":true)", R"("msprof_tx":true,"mstx":true)"}) {
    const auto with = [&](std::string_view more) { return fmt::format("{},{}", tx, more); };
    check_effective(tx, with(none));
    check_effective(with(domains("1", "1")), none);
    check_effective(with(domains("[1]", "[1]")), none);
    check_effective(with(both), domains(R"(["x"])", "[]"));
    check_effective(with(R"("mstx_domain_include":["x"])"), domains(R"(["x"])", "[]"));
    check_effective(with(R"("mstx_domain_exclude":["y"])"), domains("[]", R"(["y"])"));
  }
}

TEST_CASE("config: invalid values are replaced") {
  check_effective(R"("host_sys":["cpu"])", R"("host_sys":["cpu"])");
  check_effective(R"("host_sys":["cpu","invalid"])", R"("host_sys":[])");
  check_effective(R"("sys_io":true,"sys_interconnection":true)",
                  R"("sys_io":true,"sys_interconnection":true)");
  check_effective(R"("data_simplification":"invalid","l2_cache":"invalid","record_op_args":"invalid")",
                  R"("data_simplification":true,"l2_cache":false,"record_op_args":false)");
  check_effective(R"("data_simplification":null)", R"("data_simplification":null)");
  check_effective(R"("export_type":"text")", R"("export_type":["text"])");
  check_effective(R"("export_type":["db","Text"])", R"("export_type":["text"])");
  check_effective(R"("gc_detect_threshold":-1.0)", R"("gc_detect_threshold":null)");
  check_effective(R"("gc_detect_threshold":true)", R"("gc_detect_threshold":1)");
  check_effective(R"("gc_detect_threshold":0.5)", R"("gc_detect_threshold":0.5)");
}

TEST_CASE("config: the level as given decides the metric") {
  check_effective(R"("profiler_level":999)", R"("profiler_level":"Level0","aic_metrics":"PipeUtilization")");
  check_effective(R"("profiler_level":"Level0","aic_metrics":"Memory")", R"("aic_metrics":"AiCoreNone")");
  check_effective(R"("profiler_level":"level1","aic_metrics":"x")", R"("aic_metrics":"AiCoreNone")");
  check_effective(R"("profiler_level":"Level1","aic_metrics":"x")", R"("aic_metrics":"PipeUtilization")");
  check_effective(R"("profiler_level":"Level1")", R"("aic_metrics":"PipeUtilization")");
  check_effective(R"("profiler_level":"Level2","aic_metrics":"ACL_AICORE_L0B_AND_WIDTH")",
                  R"("aic_metrics":"MemoryL0")");
  check_effective(R"("profiler_level":"Level_none")", R"("aic_metrics":"AiCoreNone","mstx":true)");
  check_effective(R"("profiler_level":"Level_none","msprof_tx":true)", R"("mstx":false)");
  check_effective(R"("op_attr":true)", R"("op_attr":false)");
  check_effective(R"("op_attr":true,"export_type":"db")", R"("op_attr":true)");
}

TEST_CASE("config: --strict fails on the reset of a given value alone") {
  CHECK(config(R"({"aic_metrics":"Memory"})", {"--strict"}).status == 3);
  CHECK(config(R"({"aic_metrics":"Memory"})").status == 0);
  CHECK(config(R"({"profiler_level":"Level_none","mstx":false})", {"--strict"}).status == 3);
  CHECK(config(R"({"profiler_level":"Level_none"})", {"--strict"}).status == 0);
  CHECK(changed(R"({"profiler_level":"Level_none"})") == Strings{"mstx"});
  CHECK(changed(R"({"export_type":"text","host_sys":["cpu","cpu"],"mstx_domain_include":0})").empty());
  CHECK(report(R"({"l2_cache":1})")["changes"] == Json::parse(R"([{"option":"l2_cache","was_given":true,
    "given":1,"effective":false,"reason":"it must be true or false"}])"));
}

TEST_CASE("config: profiler_config.json has rules of its own") {
  check_dynamic(R"("experimental_config":{"profiler_level":"Level1"})", R"("aic_metrics":"AiCoreNone")");
  check_dynamic(R"("activities":["npu","GPU"],"active":0,"warmup":1.5,"start_step":-2,"analyse":"true")",
                R"("activities":["NPU"],"active":1,"warmup":0,"start_step":0,"analyse":false)");
  check_dynamic(R"("activities":["GPU"],"start_step":-1)", R"("activities":["CPU","NPU"],"start_step":-1)");
  check_dynamic(R"("is_rank":true,"rank_list":[0,-1,"2",3],"analyse":true)",
                R"("rank_list":[0,3],"analyse":false)");
  check_dynamic(R"("is_rank":true,"analyse":true,"async_mode":true)", R"("analyse":true)");
  CHECK(changed(R"({"activities":["cpu","GPU"],"rank_list":[-1]})") == Strings{"activities", "rank_list"});
  CHECK(changed(R"({"activities":["npu","cpu"],"rank_list":[1,1]})").empty());

  const Result misplaced = config(R"({"profiler_level":"Level1"})", {}, "profiler_config.json");
  CHECK(contains(misplaced.err, "\"profiler_level\" belongs inside experimental_config"));
  CHECK(contains(misplaced.err, "never starts"));
  for (const char* value : {R"("profiler_level":999)", R"("aic_metrics":null)"}) {
    const Result ignored = config(fmt::format(R"({{"experimental_config":{{{}}}}})", value));
    CHECK(ignored.status == 1);
    CHECK(contains(ignored.err, "ignores the whole file"));
  }
}

TEST_CASE("config: a run's record is shown as it is") {
  const Json info = report(R"({"rank_id":"0","config":{"common_config":{"activities":["ProfilerActivity.NPU"],
    "schedule":{"_wait":1}},"experimental_config":{"_profiler_level":"Level0","_data_simplification":null,
    "_aic_metrics":"ACL_AICORE_PIPE_UTILIZATION","_export_type":"db","record_op_args":true}}})");
  CHECK(info["origin"] == "profiler_info");
  CHECK(info["changes"].empty());
  CHECK(info["effective"]["aic_metrics"] == "PipeUtilization");
  CHECK(info["effective"]["export_type"] == Json::array({"db"}));
  CHECK(info["effective"]["activities"] == Json::array({"NPU"}));
  CHECK(info["effective"]["schedule"]["wait"] == 1);
  CHECK(info["effective"]["record_op_args"] == true);
  CHECK(report(R"({"config":{"common_config":{"schedule":null}}})")["expect"]["step_id"]["expected"] ==
        false);
}

TEST_CASE("config: names the setting that a column needs") {
  const Json level0 = report("{}")["expect"];
  CHECK(level0["kernel_details"]["expected"] == true);
  CHECK(level0["shapes"]["note"] == "needs profiler_level Level1 or Level2");
  CHECK(level0["op_statistic"]["expected"] == false);
  const Json level1 = report(R"({"experimental_config":{"profiler_level":"Level1"}})")["expect"];
  CHECK(level1["shapes"]["expected"] == true);
  CHECK(level1["utilisation"]["note"] == "needs aic_metrics, such as PipeUtilization");
  CHECK(level1["output_folder"]["expected"] == false);
  CHECK(report(R"({"export_type":"db"})")["expect"]["kernel_details"]["note"] == "needs text in export_type");
  CHECK(report(R"({"gc_detect_threshold":0})")["expect"]["gc_record"]["expected"] == true);
}

TEST_CASE("config: text fits the screen and stays text") {
  const Result result =
      config(fmt::format(R"({{"aic_metrics":"\u001b[2J{}","\u001b":1}})", std::string(200, 'x')));
  CHECK(contains(result.out, "Level0 collects no metrics"));
  CHECK_FALSE(contains(result.out + result.err, "\x1b"));
  for (const std::string& line : lines(result.out)) CHECK(line.size() <= 82);  // "…" has three bytes
}

TEST_CASE("config: refuses what is no settings") {
  CHECK(contains(config("{\n,}").err, "options.json: line 2: not valid JSON"));
  CHECK(config("[]").status == 1);
  CHECK(config(R"({"experimental_config":3})").status == 1);
  CHECK(run({"config"}).status == 2);
  CHECK(run({"config", "absent.json"}).status == 1);
  CHECK(run({"config", "-", "--strict"}, {.input = R"({"mstx":2})"}).status == 3);
}

TEST_CASE("config: forecasts the columns of real captures" * needs_samples()) {
  for (const char* capture :
       {"job-level0/rank0_ascend_pt", "job-level1/rank1_ascend_pt", "single-2026_ascend_pt"}) {
    CAPTURE(capture);
    const Path folder = sample("kernels") / capture;
    const Result result = run({"config", folder, "--json", "--strict"});
    REQUIRE(result.status == 0);
    const Json expect = Json::parse(result.out)["expect"];
    const std::string header = lines(read_file(folder / "ASCEND_PROFILER_OUTPUT/kernel_details.csv")).front();
    CHECK(expect["shapes"]["expected"] == contains(header, "Input Shapes").found);
    CHECK(expect["utilisation"]["expected"] == contains(header, "aicore_time").found);
    CHECK(expect["step_id"]["expected"] == contains(header, "Step Id").found);
  }
}

}  // namespace
}  // namespace ada::test
