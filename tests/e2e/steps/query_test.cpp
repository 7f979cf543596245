#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "cli/terminal/layout.hpp"
#include "core/text/text.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

using boost::replace_all_copy;

constexpr const char* table_name = "step_trace_raw_0_detail_time.csv";
constexpr std::string_view nine =
    "step_num,start_point,end_point,total,fp_point,bp_point,iteration_interval,fp_and_bp,tail";

std::string three_steps() { return read_file(fixture("steps") / table_name); }

Result steps(std::string_view table, Strings flags = {}) {
  const Scratch folder;
  write_file(folder / table_name, table);
  flags.insert(flags.begin(), {"steps", folder.path()});
  return run(flags);
}

Json answer(std::string_view table, Strings flags = {}) {
  flags.emplace_back("--json");
  const Result result = steps(table, flags);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return Json::parse(result.out);
}

// Each line as "name start duration|...", in counts.
Strings graph(std::string_view table) {
  Strings texts;
  const Json lines = answer(table, {"--step", "1", "--time-type", "systime"})["training_trace_graph"];
  for (const Json& line : lines) {
    std::string& text = texts.emplace_back();
    for (const Json& part : line) {
      text += part.empty() ? "{}|"
                           : fmt::format("{} {} {}|", part["name"].get<std::string>(), part["start"].dump(),
                                         part["duration"].dump());
    }
  }
  return texts;
}

std::string reduce_columns(std::initializer_list<std::string_view> names) {
  std::string header(nine);
  for (const std::string_view name : names) header += fmt::format(",{0},{0}_start_point,{0}_end_point", name);
  return header + '\n';
}

TEST_CASE("steps: the summary in both shapes") {
  CHECK(answer(three_steps()) == Json::parse(R"({"total_time":20.0,"total_steps":3,"iteration_interval":0.5,
    "iteration_interval_percent":"2.5%","fp_and_bp":14.5,"fp_and_bp_percent":"72.5%","tail":5.0,
    "tail_percent":"25.0%"})"));
  CHECK(answer(three_steps(), {"--summary-shape", "2020"}) == Json::parse(R"({"total_time":20.0,
    "iteration_interval":"2.5%","fp_and_bp":"72.5%","tail":"25.0%","total_steps":3})"));
  CHECK(answer(fmt::format("{}\n1,1,3,2,1,2,0,1,1\n0,0,0,0,0,0,0,0,0\n", nine))["tail_percent"] == "0%");
  CHECK(contains(steps(three_steps()).out, "tail takes 25% of the average step"));
  CHECK(contains(steps(three_steps()).out, "80% of this phase"));
}

TEST_CASE("steps: a series has every step, or one row") {
  CHECK(answer(three_steps(), {"--phase", "iteration_interval"}) ==
        Json::parse(R"({"size":3,"info":{"iteration_interval":[0.0,0.21,0.79]}})"));
  CHECK(answer(three_steps(), {"--phase", "total", "--step", "1"})["info"]["total"] == Json::array({30.0}));
  CHECK(answer(three_steps(), {"--phase", "fp_and_bp", "--step", "0"})["info"]["fp_and_bp"] ==
        Json::array({14.5}));
  CHECK(answer(three_steps(), {"--mode", "step"}) == answer(three_steps(), {"--step", "0"}));
}

TEST_CASE("steps: milliseconds round the binary double") {
  // 0.00005 lies above its tie, and 0.00015 below.
  CHECK(answer(fmt::format("{}\n1,1,2,1,1,1,0,0,5\n7,1,2,1,1,1,0,0,15\n-,1,1,1,1,1,1,1,1\n", nine),
               {"--phase", "tail"})["info"]["tail"] == Json::array({0.0001, 0.0001}));
}

TEST_CASE("steps: the graph has a line a stream, sorted by end, with {} for what is negative") {
  const std::string table =
      reduce_columns({"stream_3_0_Send", "stream_ops_0_Late-op1", "stream_ops_1_Early-op2", "hccl_1",
                      "stream_3_1_Send", "stream_4_0_Short"}) +
      "1,100,200,100,110,180,10,70,20,0,0,0,20,150,170,15,105,120,5,130,135,10,120,130\n"
      "average,1,1,1,1,1,1,1,1\n";
  CHECK(graph(table) == Strings{" 0 100|", "iteration_interval 0 10|fp_and_bp 10 70|tail 80 20|",
                                "{}|stream_ops_1_Early-op2 5 15| 20 30|stream_ops_0_Late-op1 50 20| 70 30|",
                                " 10 10|stream_3_1_Send 20 10| 30 70|"});
}

TEST_CASE("steps: inference has two phases") {
  const std::string table =
      "step_num,start_point,end_point,total,fp_point,iteration_interval,fp\n"
      "1,100,200,100,125,25,75\n-,0,0,400000,0,100000,300000\n";
  CHECK(graph(table) == Strings{" 0 100|", "iteration_interval 0 25|fp 25 75|"});
  CHECK(answer(table) == Json::parse(R"({"total_time":4.0,"total_steps":1,"iteration_interval":1.0,
    "iteration_interval_percent":"25.0%","fp":3.0,"fp_percent":"75.0%"})"));
}

TEST_CASE("steps: faults come in MindInsight's order, with its messages") {
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"--mode", "x", "--step", "4"}, "Param value error. Invalid mode."},
      {{"--step", "4", "--phase", "x"}, "The step num must be in [0, 3]"},
      {{"--step", "-1"}, "The step num must be in [0, 3]"},
      {{"--step", "1.5"}, "The step num must be in [0, 3]"},
      {{"--mode", "step", "--phase", "x", "--time-type", "x"}, "Param value error. Invalid proc_name."},
      {{"--mode", "proc", "--time-type", "x"}, "Param value error. Invalid time_type."},
      {{"--mode", "proc"}, "Param value error."}};
  for (const auto& [flags, message] : cases) {
    const Result result = steps(three_steps(), flags);
    CHECK(result.status == 2);
    CHECK(contains(result.err, message));
    CHECK(result.out == "");
  }
  const Result absent = steps(three_steps(), {"--device", "5", "--mode", "x"});
  CHECK(absent.status == 1);
  CHECK(contains(absent.err, "The file <parsed step trace time file> not found."));
}

TEST_CASE("steps: a table that a spreadsheet saved gives the same answer") {
  const std::string clean = three_steps();
  const std::string semicolons = replace_all_copy(clean, ",", ";");
  const std::string grouped =
      replace_all_copy(replace_all_copy(semicolons, ";21000;", ";21.000;"), "50005000000", "50.005.000.000");
  const Json wanted = answer(clean, {"--step", "2"});
  for (const std::string& table :
       {"\xEF\xBB\xBFSteps of Monday;;\r\n;;\r\n" + replace_all_copy(semicolons, "\n", ";\r\n;;\r\n"),
        replace_all_copy(clean, ",", "\t"), replace_all_copy(semicolons, ";21000;", ";21000,00;"), grouped,
        replace_all_copy(clean, ",21000,", ",\"21,000\","),
        replace_all_copy(boost::to_upper_copy(clean), "ALLREDUCE", "AllReduce")}) {
    CHECK(answer(table, {"--step", "2", "--block-size", "9"}) == wanted);
  }
}

TEST_CASE("steps: a spoilt table is refused by its cause") {
  const std::string clean = three_steps();
  const std::vector<std::pair<std::string, std::string>> cases{
      {replace_all_copy(clean, "50003021000", "5.0003E+10"), "line 3: fp_point is 5.0003E+10: a spreadsheet"},
      {replace_all_copy(clean, ",21000,", ",0.21,"),
       "line 3: iteration_interval is \"0.21\", which is not a whole"},
      {replace_all_copy(clean, "bp_point", "bp"), "lacks the column bp_point"},
      {replace_all_copy(clean, "1_AllReduce_end", "end"), "lacks the column stream_7_1_AllReduce_end_point"},
      {clean + lines(clean)[1], "line 5: this row has no step_num, but it is not the last"},
      {clean.substr(0, clean.rfind('-') + 8), "line 5: end_point is empty"},
      {replace_all_copy(clean, "50004900000", "1,2"), "line 3: the row has more than 15 cells"},
      {std::string(nine), "no step"},
      {"", "the header of a step table is missing"}};
  for (const auto& [table, message] : cases) {
    const Result result = steps(table);
    CHECK(result.status == 1);
    CHECK(contains(result.err, message));
  }
}

TEST_CASE("steps: drawings fit the screen, and names stay text") {
  const Scratch folder;
  write_file(folder / table_name,
             replace_all_copy(three_steps(), "7_1_AllReduce", "8_0_\x1b[2J" + std::string(99, 'x')));
  write_file(folder / "step_trace_point_info_0.json", R"({"fp_start":"Default/Cast-op6","bp_end":"\u001b"})");
  std::string text = run({"steps", folder.path()}).out;
  text += run({"steps", folder.path(), "--step", "2"}).out;
  text += run({"steps", folder.path(), "--phase", "fp_and_bp"}).out;
  for (const char* part :
       {"Default/Cast-op6", "72.5%", "stream_7_0_AllReduce", "highest in step 1: 25.0000 ms"})
    CHECK(contains(text, part));
  CHECK_FALSE(contains(text, "\x1b"));
  for (const std::string& line : lines(text)) CHECK(cli::width_of(line) <= 80);
}

TEST_CASE("a step table goes through the common reports, under any name") {
  const Scratch folder;
  const Result result =
      run({write_file(folder / "saved.csv", three_steps()), "--json", "--reporter=ops", "--reporter=html"});
  const Json report = Json::parse(result.out);
  CHECK(report["format"] == "step-trace");
  CHECK(report["ranking"]["owners"][0]["op"] == "fp_and_bp");
  CHECK(report["ranking"]["phases_us"]["communication"] == 21'000);
  CHECK(report["tables"]["step_phases"][1]["average_us"] == 14'500);
  CHECK(report["tables"]["step_reduces"][0] == Json::parse(R"({"reduce":"stream_7_1_AllReduce",
    "average_us":4000,"share":0.2,"min_us":4000,"max_us":4000,"max_step":1})"));
  CHECK(contains(read_file(folder / "ada-pa/step_trace_saved_report_0.html"), "Phases over steps"));
  CHECK(column(read_csv(folder / "ada-pa/step_trace_saved_ops_0.csv"), "op").size() == 5);
}

TEST_CASE("a step table is known by its header, whatever ending a spreadsheet gave it") {
  const Scratch folder;
  for (const char* name : {"SAVED.CSV", "saved.txt"}) {
    const Path table = write_file(folder / name, replace_all_copy(three_steps(), ",", "\t"));
    CHECK(contains(run({table, "--json"}).out, R"("format":"step-trace")"));
  }
}

TEST_CASE("a step table whose name is in capitals keeps its rank") {
  for (const char* name : {"step_trace_raw_5_detail_time.CSV", "STEP_TRACE_RAW_5_DETAIL_TIME.CSV"}) {
    const Scratch folder;
    CHECK(Json::parse(run({write_file(folder / name, three_steps()), "--json"}).out)["rank"] == 5);
    CHECK(Json::parse(run({folder.path(), "--json"}).out)["rank"] == 5);
  }
}

TEST_CASE("people are shown no time of a step trace that is summed over its tracks") {
  const Scratch out;
  const Json ranking = Json::parse(run({fixture("steps"), "-o", out.path(), "--json"}).out)["ranking"];
  CHECK(ranking["wall_us"] == 70'000);
  CHECK(ranking["busy_us"] == 91'000);
  CHECK(ranking["device_busy_us"] == 54'000);
  CHECK(ranking["device_free_us"] == 1000);  // between steps
  const std::string text = run({fixture("steps"), "-o", out.path()}).out;
  CHECK(contains(text, "3 steps. The average step takes 20 ms"));
  for (const char* sum : {"busy_us", "idle_us"})
    CHECK_FALSE(contains(text, duration_text(ranking[sum].get<Nanos>() * microsecond)));
}

TEST_CASE("a stored average that cannot be of the table's steps gets a warning") {
  const Strings rows = lines(three_steps());
  const Result result = steps(rows[0] + '\n' + rows[1] + '\n' + rows[2] + '\n' + rows[4]);
  CHECK(result.status == 0);
  CHECK(contains(result.err, "average of iteration_interval does not match the table's 2 steps"));
  CHECK(steps(three_steps()).err == "");
}

TEST_CASE("steps: every answer of MindInsight" * needs_samples()) {
  int compared = 0;
  for (const char* name : {"JOB1", "JOB3", "one-step", "pipeline-rank0"}) {
    const Path expected = sample("step-trace/expected") / name;
    for (const Path file : list_files(expected)) {
      if (file.extension() != ".json") continue;
      const std::string stem = file.stem();
      Strings words{"steps", sample("step-trace") / name, "--json", "--strict"};
      if (stem.starts_with("graph_step_")) words.push_back("--step=" + stem.substr(11));
      if (stem.starts_with("series_")) words.push_back("--phase=" + stem.substr(7));
      if (stem == "summary_2020") words.emplace_back("--summary-shape=2020");
      const Result result = run(words);
      CHECK(result.status == 0);
      CHECK_MESSAGE(Json::parse(result.out) == read_json(expected / file), (expected / file));
      ++compared;
    }
  }
  CHECK(compared == 29);
}

}  // namespace
}  // namespace ada::test
