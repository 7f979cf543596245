// Real writers, which are shell commands, change the files while the real binary follows them.
#include <csignal>

#include "tests/e2e/live/watch.hpp"

namespace ada::test {

TEST_CASE("-f waits for the file, holds back half a line, and needs no newline after the end marker") {
  Watch watch;
  watch.await_output("waiting for run/a.log");
  watch.shell("head -c 100 d0 > run/a.log; sleep 0.3; tail -c +101 d0 | head -c -1 >> run/a.log");
  watch.await_dump(0);
  watch.shell("{ echo; cat d1; } >> run/a.log");
  watch.await_dump(1);
  CHECK_FALSE(contains(watch.stop().err, "warning"));
  watch.check_equals("cat d0 d1");
}

TEST_CASE("-f goes by name, and its dump numbers keep counting") {
  for (const std::string change :
       {"mv run/a.log run/old; cat d1 d2 > run/a.log", ": > run/a.log; sleep 0.2; cat d1 d2 >> run/a.log",
        "cat d1 d2 > run/a.log", "cat d1 > run/a.log; sleep 0.2; cat d2 >> run/a.log",
        "rm run/a.log; sleep 0.2; cat d1 d2 > run/a.log",
        "rm -r run; sleep 0.2; mkdir run; cat d1 d2 > run/a.log",
        "exec 3>>run/a.log; mv run/a.log run/old; cat d1 >&3; cat d2 > run/a.log",
        "cat d1 >> run/a.log; sed -i '1i a new first line' run/a.log; cat d2 >> run/a.log"}) {
    CAPTURE(change);
    Watch watch;
    watch.shell("cat d0 > run/a.log");
    watch.await_dump(0);
    watch.shell(change);
    watch.await_dump(2);
    watch.stop();
    watch.check_equals("cat d0 d1 d2");
  }
}

TEST_CASE("a dump that is open while sed -i replaces the log keeps its number") {
  Watch watch;
  watch.shell("{ cat d0; head -n 3 d1; } > run/a.log");
  watch.await_dump(0);
  watch.shell("sed -i 's/x/y/' run/a.log");
  watch.await_dump(1);
  watch.shell("{ tail -n +4 d1; cat d2; } >> run/a.log");
  watch.stop();
  watch.check_equals("cat d0 d1 d2");
}

TEST_CASE("-f DIR picks up new logs, but not its own reports or a log under a new name") {
  Watch watch({"-f", "."});
  watch.await("d3_op_stat_0.csv");
  watch.shell("mkdir -p run/1 && cat d0 > run/1/ge_profiling_77.txt && cat d1 > run/a.log");
  watch.await("run/1/ge_profiling_77_op_stat_0.csv");
  watch.await("run/a_op_stat_0.csv");
  watch.shell("mv run/a.log run/a.log.1 && cat d2 > run/a.log && cat d3 > run/a.err");
  watch.stop();
  CHECK(watch.summaries("live/run") == Strings{"1/ge_profiling_77_summary_0.csv", "a.err_summary_0.csv",
                                               "a_summary_0.csv", "a_summary_1.csv"});
}

TEST_CASE("-f follows more logs than it has descriptors") {
  Watch watch({"-f", "run"}, {.limits = {"--nofile=16"}});
  watch.shell("for i in $(seq 40); do cat d0 > run/$i.log; done");
  REQUIRE(wait_until([&] { return watch.summaries("live").size() == 40; }));
  watch.shell("for i in $(seq 40); do cat d1 >> run/$i.log; done");
  watch.stop();
  CHECK(watch.summaries("live").size() == 80);
}

TEST_CASE("a signal reports the open dump, and the status is 0") {
  for (const int signal : {SIGINT, SIGTERM}) {
    Watch watch;
    watch.shell("cat d0 > run/a.log");
    watch.await_dump(0);
    watch.shell("head -n 5 d1 >> run/a.log");
    CHECK(contains(watch.stop(signal).err, "no_end_marker"));
    watch.check_equals("cat d0; head -n 5 d1");
  }
}

TEST_CASE("--pid ends with the job, though its parent has not collected it") {
  Process job({"cat"});
  Watch watch({"-f", "run/a.log", "--pid", std::to_string(job.pid())});
  watch.shell("{ cat d0; head -n 5 d1; } > run/a.log");
  watch.await_dump(0);
  CHECK(watch.process->running());
  job.close_input();
  CHECK(watch.process->wait().status == 0);
  watch.check_equals("cat d0; head -n 5 d1");
}

TEST_CASE("a second Ctrl-C stops at once and leaves no draft") {
  Watch watch({"-f", "run/a.log", "--reporter=spans", "-j1"});
  watch.write("big", busy_dump(20'000));
  watch.shell("for i in $(seq 10 49); do sed s/^170/1$i/ big; done > all; mv all run/a.log");
  REQUIRE(wait_until([&] { return !list_files(watch / "live").empty(); }));
  watch.process->signal(SIGINT);
  watch.process->signal(SIGTERM);  // two of a kind might arrive as one
  CHECK(watch.process->wait().status > 128);
  for (const std::string& name : list_files(watch / "live")) CHECK_FALSE(contains(name, "partial"));
}

TEST_CASE("a pipe is live, and --tee passes on the job's own text alone") {
  Watch watch({"-", "--tee"});
  const std::string first = step_dump(0, 20 * microsecond);
  watch.process->write("loss 0.5\n" + first.substr(0, first.size() - 1));
  watch.await("stdin_op_stat_0.csv");
  watch.process->write("\nloss 0.4\n" + GeLog().span("Add", "Tiling", 0, 9).records());
  const Result result = watch.stop(SIGINT);
  CHECK(result.out == "loss 0.5\nloss 0.4\n");
  CHECK(contains(result.err, "MatMul"));
  watch.write("rest", GeLog().span("Add", "Tiling", 0, 9).records());
  watch.check_equals("cat d0 rest", "stdin.log");
}

TEST_CASE("--json lines come as their dumps end, and filters apply") {
  Watch watch({"-f", "run/a.log", "--json", "--op=MatMul", "--dump=1"});
  watch.shell("cat d0 d1 d2 > run/a.log");
  watch.await_output("\"dump\":1");
  const Strings printed = lines(watch.stop().out);
  REQUIRE(printed.size() == 1);
  CHECK(contains(printed[0], "\"spans\":1,"));
}

TEST_CASE("a terminal shows the open dump's progress, and what moved") {
  Watch watch({"-f", "run/a.log"}, {.env = {"NO_COLOR=1", "TERM=xterm"}, .terminal = Terminal::both});
  watch.shell("{ cat d0; head -n 4 d3; } > run/a.log");
  watch.await_output("3 of 6 records (50%)");
  watch.shell("tail -n +5 d3 >> run/a.log");
  const std::string moved = watch.stop().out;
  CHECK(contains(moved, "since dump 0"));
  CHECK(contains(moved, "+3 µs  MatMul  Tiling"));
  CHECK_FALSE(contains(moved.substr(moved.find("since dump 0")), "SyncStream"));
}

TEST_CASE("a cut dump is not compared with a whole one") {
  Watch watch;
  watch.shell("{ cat d0; head -n 4 d1; } > run/a.log");
  watch.await_dump(0);
  watch.shell("cat d2 > run/new; mv run/new run/a.log");
  watch.await_dump(2);
  const std::string text = watch.stop().out;
  CHECK(text.find("since dump") > text.find("dump 2"));
  CHECK(contains(text, "since dump 0"));
  CHECK(contains(text, "+2 µs"));
}

TEST_CASE("-f goes on after a dump that passes a limit, and so does --tee") {
  Watch watch({"-f", "run/a.log", "--tee"});
  watch.write("bad", GeLog().span(std::string(20'000, 'x'), "Tiling", 0, 9).dump());
  watch.shell("cat bad > run/a.log");
  watch.await_output("bytes in a name");
  watch.shell("{ echo loss 0.4; cat d1; } >> run/a.log");
  watch.await_dump(1);
  watch.process->signal(SIGTERM);
  const Result result = watch.process->wait();
  CHECK(result.status == 1);
  CHECK(result.out.ends_with("loss 0.4\n"));
}

TEST_CASE("-f refuses at once what is no log") {
  const Site site;
  site.write("x_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv",
             "Name,Type,Accelerator Core,Start Time(us),Duration(us)\nAdd,Add,AI_CORE,1,2\n");
  site.write("a.json", "{}");
  site.write("weights", std::string("PK\3\4\0\0", 6));
  for (const std::string path :
       {"x_ascend_pt", "x_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", "a.json", "weights"}) {
    const Result result = site.run({"-f", path});
    CHECK(result.status == 1);
    CHECK(contains(result.err, "cannot follow " + path + ": it "));
  }
  CHECK(contains(site.run({"-f", ".", "--pid=2000000000"}).err, ".: -f follows only GE logs"));
}

TEST_CASE("-f says that a folder has no log yet") {
  Watch watch({"-f", "run"});
  watch.await_output("waiting for a GE log to appear in run");
  CHECK(watch.stop().out.empty());
}

TEST_CASE("a crowd of logs keeps its unfinished lines and line numbers") {
  Watch watch({"-f", "run", "--reporter=summary"});
  const std::string dump = GeLog().start("Add", "Tiling", 0).span("Mul", "Tiling", 1, 2).dump();
  for (int i = 0; i < 300; ++i)
    watch.write("run/" + std::to_string(i) + ".log", "text\n" + dump.substr(0, 9));
  watch.shell("cat d0 > run/z.log");
  watch.await("z_summary_0.csv");
  append_file(watch / "run/99.log", dump.substr(9));
  const std::string warnings = watch.stop().err;
  CHECK(contains(warnings, "line 3"));
  CHECK(watch.summaries("live") == Strings{"99_summary_0.csv", "z_summary_0.csv"});
}

TEST_CASE("the most files that can be followed fit the budget" * needs_native_run()) {
  const Site site;
  site.shell("mkdir run; cd run; seq -f %g.log 65536 | xargs touch");
  const Result result = site.run({"-f", "run", "--pid=2000000000"});
  CHECK(result.status == 0);
  CHECK(result.peak_rss < 64 * mebibyte);
}

TEST_CASE("a report that cannot be written does not end the watch") {
  Watch watch;
  watch.shell("touch live; cat d0 > run/a.log");
  watch.await_output("error");
  watch.shell("rm live; cat d1 >> run/a.log");
  watch.await_dump(1);
  watch.process->signal(SIGTERM);
  CHECK(watch.process->wait().status == 1);
}

TEST_CASE("memory stays flat over 10,000 dumps" * needs_native_run()) {
  const auto peak = [](int dumps) {
    const Site site;
    std::string log;
    for (int i = 0; i < dumps; ++i) log += GeLog().span("Op" + std::to_string(i), "Tiling", i, i + 5).dump();
    site.write("a.log", log);
    const Result result =
        site.run({"-f", "a.log", "--pid=2000000000", "--reporter=summary", "--block-size=4096"});
    CHECK(site.summaries(".").size() == dumps);
    return result.peak_rss;
  };
  CHECK(peak(10'000) < peak(1'000) + (2 << 20));
}

TEST_CASE("live options that do not fit are refused") {
  CHECK(run({"a.log", "--pid=1"}).status == 2);
  CHECK(run({"-f", "a.log", "--shard=0/2"}).status == 2);
  CHECK(run({"-f", "a.log", "-"}).status == 2);
}

}  // namespace ada::test
