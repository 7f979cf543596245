#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

void check_dump(const Path& folder, const std::string& name, const Json& want,
                const std::vector<Json>& said) {
  const auto line = std::ranges::find_if(
      said, [&](const Json& got) { return got["rank"] == want["rank"] && got["dump"] == want["dump"]; });
  REQUIRE(line != said.end());
  CHECK((*line)["problems"] == want["problems"]);

  const std::string stem = folder / (want["rank"].is_null() ? name : name + "_rank" + want["rank"].dump());
  Rows rows = want["op_stat"];
  rows.insert(rows.begin(), {"name", "event", "duration(us)"});
  CHECK(read_csv(stem + "_op_stat_" + want["dump"].dump() + ".csv") == rows);

  const Json events = read_json(stem + "_tracing_" + want["dump"].dump() + ".json")["traceEvents"];
  REQUIRE(events.size() == want["op_stat"].size());
  for (std::size_t i = 0; i < events.size(); ++i) CHECK(events[i]["dur"] == std::stod(rows[i + 1][2]));
}

void check_case(const std::string& name, const Json& dumps, Strings flags) {
  const Scratch out;
  flags.insert(flags.end(), {fixture(name + ".log"), "-o", out.path(), "--json"});
  const Result result = run(flags);
  INFO(name, ": ", result.err);
  CHECK(result.status == (dumps.empty() ? 1 : 0));
  const bool is_clean = std::ranges::all_of(dumps, [](const Json& dump) { return dump["problems"].empty(); });
  CHECK(result.err.empty() == (is_clean && !dumps.empty()));
  CHECK(list_files(out.path()).size() == 3 * dumps.size());
  const std::vector<Json> said = json_lines(result.out);
  CHECK(said.size() == dumps.size());
  for (const Json& dump : dumps) check_dump(out.path(), name, dump, said);
}

void check_all_cases(const Strings& flags) {
  const Json cases = read_json(fixture("cases.json"));
  REQUIRE(cases.size() >= 29);
  for (const auto& [name, entry] : cases.items()) check_case(name, entry["dumps"], flags);
}

}  // namespace

TEST_CASE("every rough log gives the answer in cases.json") { check_all_cases({}); }

TEST_CASE("every rough log gives that answer a byte at a time, with spills") {
  check_all_cases({"--block-size", "1", "--run-length", "1", "--memory", "1K", "-j", "3"});
}

TEST_CASE("a line is judged whole, wherever blocks cut it") {
  const std::string start = "1700000000000000000 1 [A] [B] Start";
  const std::string end = "1700000000000000900 1 [A] [B] End";
  const std::string filler(400'000, 'x');
  const std::vector<std::pair<std::string, int>> damaged_lines{{"[B] End " + filler + " " + end + "\n", 0},
                                                               {"1700000000000000000 " + filler + " [\n", 1},
                                                               {"x] End Profiling dump end " + start, 0}};
  for (const auto& [line, count] : damaged_lines) {
    const std::string beginning = line.substr(0, 30);
    const Scratch scratch;
    const Path log = append_file(write_file(scratch / "a.log", start + "\n"), line);
    for (const std::string size : {"4096", "10000000"}) {
      INFO(beginning, " in blocks of ", size);
      const Json problems = json_lines(run({log, "--json", "--block-size", size}).out).at(0).at("problems");
      CHECK(problems.value("damaged_lines", 0) == count);
    }
  }
}

TEST_CASE("--json describes a dump in one line") {
  const Scratch out;
  const Result result = run({"sn0.log", "-o", out.path(), "--json"}, {.cwd = fixture("")});
  const Json line = json_lines(result.out).at(0);
  const Json want = Json::parse(
      R"({"input":"sn0.log","rank":null,"dump":0,"declared":24,"records":24,"spans":12,"problems":{}})");
  for (const auto& [key, value] : want.items()) CHECK(line.at(key) == value);
  Strings files = line.at("files");
  std::ranges::sort(files);
  CHECK(files == list_files(out.path()));
}

TEST_CASE("--json declares nothing for a dump with no header") {
  const Result result = run({fixture("excerpt.log"), "-o", "out", "--json"});
  CHECK(json_lines(result.out).at(0).at("declared").is_null());
}

}  // namespace ada::test
