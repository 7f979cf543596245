#include "tests/support/json.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("steps shows the steps of a capture, and writes nothing") {
  const Scratch capture;
  const Path name = "ASCEND_PROFILER_OUTPUT/kernel_details.csv";
  const Path table = write_file(capture / name, read_file(fixture("kernels") / name));
  const Result result = run({"steps", capture.path()});
  CHECK(result.status == 0);
  CHECK(lines(result.out).size() == 4);
  CHECK(contains(result.out, "450.5 µs"));
  const auto below_title = [](const std::string& out) { return out.substr(out.find('\n')); };
  CHECK(below_title(run({"steps", table}).out) == below_title(result.out));
  CHECK(list_files(capture.path()) == Strings{name});
}

TEST_CASE("steps picks a capture's step by its number") {
  CHECK(Json::parse(run({"steps", fixture("kernels"), "--json"}).out)["steps"].size() == 2);
  const Json steps = Json::parse(run({"steps", fixture("kernels"), "--json", "--step=2"}).out)["steps"];
  REQUIRE(steps.size() == 1);
  CHECK(steps[0]["step"] == "2");
  CHECK(steps[0]["computing_us"] == 174.5);

  const Result absent = run({"steps", fixture("kernels"), "--step=7"});
  CHECK(absent.status == 2);
  CHECK(contains(absent.err, "has steps 1 to 2"));
  CHECK(contains(run({"steps", fixture("kernels"), "--phase=tail"}).err, "are for MindSpore's step traces"));
}

TEST_CASE("steps shows every step of a long capture") {
  std::string table = "Step Id," + details_columns() + '\n';
  for (int step = 1; step <= 300; ++step)
    table += std::to_string(step) + ',' + add_row(std::to_string(step * 100), "5");
  const Scratch capture;
  CHECK(lines(run({"steps", write_file(capture / "kernel_details.csv", table)}).out).size() == 302);
}

TEST_CASE("steps finds none in a profile that has no steps") {
  const Result result = run({"steps", fixture("cpu-ops")});
  CHECK(result.status == 1);
  CHECK(contains(result.err, "The file <parsed step trace time file> not found."));
}

}  // namespace ada::test
