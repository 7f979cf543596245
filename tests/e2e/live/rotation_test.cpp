// A followed log is rotated. Each dump must be reported once, whole, and under the log's own name.
#include <fmt/core.h>

#include "tests/e2e/live/watch.hpp"

namespace ada::test {
namespace {

void rotate(const Watch& watch, const std::string& directives) {
  watch.write("rules", fmt::format("{} {{\nrotate 20\n{}\n}}\n", (watch / "run/a.log").string(), directives));
  watch.shell("chmod 644 rules; logrotate --force --state state rules");
}

}  // namespace

TEST_CASE("logrotate repeats no dump and no text" * needs_command("logrotate")) {
  for (const std::string directives :
       {"copytruncate", "copytruncate\ncompress", "create\ncompress", "create\ncompress\ndelaycompress",
        "nocreate", "copytruncate\nextension .log", "copytruncate\ncompress\nolddir old\ncreateolddir"}) {
    CAPTURE(directives);
    Watch watch({"-f", "run", "--tee"});
    for (int dump = 0; dump < 4; ++dump) {
      watch.shell(fmt::format("{{ echo step {0}; cat d{0}; }} >> run/a.log", dump));
      watch.await_dump(dump);
      rotate(watch, directives);
      watch.shell("sleep 0.1");  // lets the follower meet the state between two rotations, too
    }
    CHECK(watch.stop().out == "step 0\nstep 1\nstep 2\nstep 3\n");
    watch.check_equals("cat d0 d1 d2 d3");
  }
}

TEST_CASE("a job that writes on after a rename inside a dump loses nothing") {
  for (const std::string followed : {"run", "run/a.log"}) {
    for (const std::string change : {"mv run/a.log run/a.log.1", "mv run/a.log run/a.log.1; touch run/a.log",
                                     "mv run/a.log run/other; echo text > run/a.log",
                                     "rm run/a.log; touch run/a.log", "sed -i s/x/y/ run/a.log"}) {
      CAPTURE(followed);
      CAPTURE(change);
      Watch watch({"-f", followed});
      watch.shell(
          fmt::format("exec 3>> run/a.log; cat d0 >&3; head -n 4 d1 >&3\n"
                      "until [ -e live/a_op_stat_0.csv ]; do sleep 0.05; done; sleep 0.1\n"
                      "{}; sleep 0.3; tail -n +5 d1 >&3; cat d2 >&3",
                      change));
      watch.stop();
      watch.check_equals("cat d0 d1 d2");
    }
  }
}

TEST_CASE("a job that does not append leaves a hole after copytruncate, which is no text") {
  Watch watch({"-f", "run/a.log", "--tee"});
  watch.shell(
      "exec 3> run/a.log; cat d0 >&3; until [ -e live/a_op_stat_0.csv ]; do sleep 0.05; done\n"
      ": > run/a.log; echo text >&3; cat d1 >&3");
  CHECK(watch.stop().out == "text\n");
  watch.check_equals("cat d0 d1");
}

TEST_CASE("a rotated file's own dumps are reported") {
  Watch watch({"-f", "run"});
  watch.shell("cat d0 > run/a.log; gzip < d1 > run/a.log.1.gz; cat d0 > run/b.log");
  watch.stop();
  CHECK(watch.summaries("live") == Strings{"a.log.1_summary_0.csv", "a_summary_0.csv", "b_summary_0.csv"});
}

}  // namespace ada::test
