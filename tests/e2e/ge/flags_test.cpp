#include <csignal>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

Strings files_from(Strings flags) {
  const Scratch scratch;
  flags.insert(flags.end(), {fixture("sn0.log"), "-o", scratch / "new/folder"});
  CHECK(run(flags).status == 0);
  return list_files(scratch / "new/folder");
}

constexpr Timeout long_enough(400);

// A run that is long by the clock on any machine, as its input stalls in the middle.
Result stalled_run(Terminal terminal, Strings flags = {}) {
  const std::string log = busy_dump(5000);  // more than a pipe holds
  flags.emplace_back("-");
  Process process(ada_pa(flags), {.input = log.substr(0, log.size() / 2), .terminal = terminal});
  std::this_thread::sleep_for(long_enough);
  process.write(log.substr(log.size() / 2));
  process.close_input();
  return process.wait();
}

// The same for a file: the process is stopped for a while after its first dump, if it has not ended by then.
Result held_up_run() {
  const Scratch scratch;
  const Path log = write_file(scratch / "a.log", busy_dump(1) + busy_dump(20'000));
  Process process(ada_pa({log, "--block-size", "256"}), {.terminal = Terminal::err});
  REQUIRE(wait_until([&] { return std::filesystem::exists(scratch / "a_summary_0.csv"); }));
  process.signal(SIGSTOP);
  std::this_thread::sleep_for(long_enough);
  process.signal(SIGCONT);
  return process.wait();
}

}  // namespace

TEST_CASE("--help has every flag and examples, and --version a number") {
  const Result help = run({"--help"});
  CHECK(help.status == 0);
  for (const char* part :
       {"--output", "--reporter", "--json", "--strict", "-q", "-j", "--memory", "--temp-dir",
        "--trace-format", "--absolute-time", "--compress", "single-op", "Examples"}) {
    CHECK(contains(help.out, part));
  }
  const Result version = run({"--version"});
  CHECK(version.status == 0);
  CHECK(version.out.find_first_of("0123456789") < version.out.find('.'));
}

TEST_CASE("every line of help fits 80 columns") {
  for (const std::string command : {"", "diff", "merge", "timeline", "steps", "config"}) {
    const Strings help = lines(run_shell("$ADA_PA " + command + " --help").out);
    CHECK_FALSE(help.empty());
    for (const std::string& line : help) CHECK_MESSAGE(line.size() <= 80, line);
  }
}

TEST_CASE("wrong arguments exit 2, are named, and write nothing") {
  const Rows wrong{{"--no-such-flag"},
                   {"--reporter", "flame"},
                   {"--trace-format", "xml"},
                   {"--compress", "xz"},
                   {"--memory", "lots"},
                   {"--memory", "0"},
                   {"--memory", "-5M"},
                   {"--memory", "99999999999999G"},
                   {"-j", "many"},
                   {"-j", "-1"},
                   {"--temp-dir"}};
  for (const Strings& flags : wrong) {
    const Scratch out;
    Strings arguments{fixture("sn0.log"), "-o", out.path()};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Result result = run(arguments);
    CAPTURE(flags);
    CHECK(result.status == 2);
    CHECK(contains(result.err, flags[0] == "-j" ? "--threads" : flags[0]));
    CHECK(result.out.empty());
    CHECK(list_files(out.path()).empty());
  }
  CHECK(run({}).status == 2);
}

TEST_CASE("the basic reports all run unless one of them is named") {
  const Strings basic{"sn0_op_stat_0.csv", "sn0_summary_0.csv", "sn0_tracing_0.json"};
  CHECK(files_from({}) == basic);
  CHECK(files_from({"--reporter", "basic"}) == basic);
  CHECK(files_from({"--reporter", "none,basic"}) == basic);
  CHECK(files_from({"--reporter", "none,ops"}).size() == 1);
  CHECK(files_from({"--reporter", "single-op"}) == basic);
  CHECK(files_from({"--reporter=trace"}) == Strings{basic[2]});
  CHECK(files_from({"--reporter=summary", "--reporter=summary"}) == Strings{basic[1]});
  CHECK(files_from({"--reporter", "opstat", "--reporter", "summary"}) == Strings{basic[0], basic[1]});
}

TEST_CASE("a problem gives one warning, with its count and first line") {
  GeLog log = GeLog().span("Add", "Tiling", 0, 10);
  for (int i = 0; i < 37; ++i) log.end("Mul", "Tiling", 20);
  const Result result = run({"-"}, {.input = "one\ntwo\n" + log.dump()});
  CHECK(result.status == 0);
  CHECK(lines(result.err).size() == 1);
  CHECK(contains(result.err, "37"));
  CHECK(contains(result.err, "line 6"));
}

TEST_CASE("interleaved dumps are called unreliable only when every thread is 0") {
  const auto warning = [](std::int64_t thread) {
    const std::string headers = GeLog::header(2) + GeLog::header(2);
    const GeLog log = GeLog().thread(0).span("A", "Tiling", 0, 9).thread(thread).span("A", "Tiling", 1, 8);
    const std::string ends = std::string(GeLog::end_marker).append(GeLog::end_marker);
    return run({"-"}, {.input = headers + log.records() + ends}).err;
  };
  CHECK(contains(warning(0), "unreliable"));
  CHECK_FALSE(contains(warning(5), "unreliable"));
}

TEST_CASE("--strict exits 3 on problems, and still writes the reports") {
  const Scratch out;
  CHECK(run({fixture("cut.log"), "-o", out.path(), "--strict"}).status == 3);
  CHECK(list_files(out.path()).size() == 3);
  CHECK(run({fixture("sn0.log"), "-o", out.path(), "--strict"}).status == 0);
}

TEST_CASE("-q prints nothing but errors and warnings") {
  const Result clean = run({fixture("sn0.log"), "-o", "out", "-q"});
  CHECK(clean.out + clean.err == "");
  CHECK(contains(run({"missing.log", "-q"}).err, "missing.log"));
  CHECK(contains(run({fixture("sn0.log"), "-o", "out"}).out, "sn0_tracing_0.json"));
}

TEST_CASE("a long run shows its progress on a terminal, and only there") {
  CHECK(contains(stalled_run(Terminal::err).err, "\r"));
  const Result piped = stalled_run(Terminal::none);
  CHECK(piped.status == 0);
  CHECK(piped.err.empty());
  CHECK(piped.out.find_first_of("\r\x1b") == std::string::npos);
  CHECK(stalled_run(Terminal::err, {"-q"}).err.empty());
}

TEST_CASE("the progress of a file is a percentage") {
  CHECK(wait_until([] { return static_cast<bool>(contains(held_up_run().err, "%")); }, patience / 4));
}

}  // namespace ada::test
