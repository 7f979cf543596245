#include <algorithm>

#include "tests/e2e/batch/batch_site.hpp"

namespace ada::test {

TEST_CASE("every spelling that Python's argparse takes") {
  for (const Strings& spelling : {Strings{"-o=out"},
                                  {"-oout"},
                                  {"--o", "out"},
                                  {"--o=out"},
                                  {"--outp=out"},
                                  {"--output=", "-o", "out"}}) {
    CAPTURE(spelling);
    const Site site;
    site.write("a.log", step_dump(0));
    Strings arguments = spelling;
    arguments.emplace_back("a.log");
    site.succeed(arguments);
    CHECK(site.summaries(".") == Strings{"out/a_summary_0.csv"});
  }
  for (const std::string help : {"--h", "--he", "--hel"}) CHECK(run({help}).out == run({"--help"}).out);
}

TEST_CASE("a value or a file that looks like an option stays as it is") {
  const Site site;
  site.write("-o=a.log", step_dump(0));
  site.succeed({"-o", "--h", "--", "-o=a.log"});
  CHECK(site.summaries(".") == Strings{"--h/-o=a_summary_0.csv"});
}

TEST_CASE("--reporter takes a list") {
  const Site site;
  site.write("a.log", step_dump(0));
  site.succeed({"a.log", "--reporter", "summary,ops", "-o", "out"});
  CHECK(site.summaries(".") == Strings{"out/a_summary_0.csv"});
  CHECK(contains(run({"a.log", "--reporter", "summary,nope"}).err, "\"nope\""));
}

TEST_CASE("a peak is a number above 0") {
  for (const std::string peak : {"0", "-3", "nan", "inf", "fast"}) {
    CHECK(contains(run({"a.log", "--peak-tflops=" + peak}).err, "is not a number above 0"));
  }
}

TEST_CASE("every command checks --temp-dir before it reads") {
  for (Strings arguments :
       {Strings{"a.log"}, {"-f", "a.log"}, {"diff", "a", "b"}, {"timeline", "a"}, {"steps", "a"}}) {
    CAPTURE(arguments);
    arguments.emplace_back("--temp-dir=nope");
    const Result result = run(arguments);
    CHECK(result.status == 1);
    CHECK(contains(result.err, "a temporary file in nope"));
  }
}

TEST_CASE("text is as wide as COLUMNS says") {
  const auto widest = [](const std::string& setting) {
    std::size_t width = 0;
    for (const std::string& line : lines(run({"config", "--list"}, {.env = {setting}}).out))
      width = std::max(width, line.size());
    return width;
  };
  CHECK(widest("COLUMNS=60") <= 60);
  CHECK(widest("COLUMNS") > 60);
  CHECK(widest("COLUMNS") <= 80);
  CHECK(widest("COLUMNS=wide") == widest("COLUMNS"));
  CHECK(widest("COLUMNS=140") > 120);
}

}  // namespace ada::test
