#include <algorithm>

#include "cli/terminal/layout.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

Json ranking_of(const Path& log, Strings options = {}) {
  const Scratch out;
  options.insert(options.end(), {log, "-o", out.path(), "--json"});
  return json_lines(run(options).out).at(0)["ranking"];
}

Json finding(const Json& ranking, std::string_view kind) {
  for (const Json& found : ranking["findings"]) {
    if (found["kind"] == kind) return found;
  }
  FAIL("no finding of kind ", kind, " in ", ranking.dump());
  return {};
}

}  // namespace

TEST_CASE("the ranking splits time into busy, waiting and idle, and leaves the device aside") {
  const Scratch scratch;
  const Path log = write_file(scratch / "a.log", GeLog()
                                                     .span("Add", "OpExecute", 0, 10'000)
                                                     .span("", "Tiling", 1000, 3000)
                                                     .span("", "SyncStream", 4000, 9000)
                                                     .span("Add", "Compute", 0, 99'000)
                                                     .span("Mul", "Tiling", 16'000, 20'000)
                                                     .dump());
  const Json ranking = ranking_of(log, {"--top=1"});
  CHECK(ranking["wall_us"] == 20);
  CHECK(ranking["busy_us"] == 9);
  CHECK(ranking["waiting_us"] == 5);
  CHECK(ranking["idle_us"] == 6);
  CHECK(ranking["other_side_us"] == 99);
  CHECK(ranking["owner_count"] == 2);
  REQUIRE(ranking["owners"].size() == 1);
  CHECK(ranking["owners"][0]["op"] == "[Add]");
  CHECK(ranking["owners"][0]["phases_us"] == Json{{"tiling", 2}, {"wait", 5}, {"other", 3}});
  CHECK(finding(ranking, "idle")["figure"] == 0.3);
  const std::string text = run({log}).out;
  for (const char* part : {"20 µs from the first span to the last", "9 µs  busy on the host",
                           "5 µs  waiting for the device", "6 µs  between spans"})
    CHECK(contains(text, part));
}

TEST_CASE("findings name a slow first call and a slow later one") {
  GeLog log;
  for (Nanos i = 0; i < 5; ++i) {
    log.span("Add", "Tiling", i * 100'000, (i * 100'000) + (i == 0 ? 40'000 : 1000));
    log.thread(2).span("Mul", "Tiling", i * 100'000, (i * 100'000) + (i == 3 ? 50'000 : 2000)).thread(1);
  }
  const Scratch scratch;
  const Json ranking = ranking_of(write_file(scratch / "a.log", log.dump()));
  CHECK(finding(ranking, "warm_up")["text"] ==
        "the first Tiling of Add took 40 µs, against 1 µs for later calls");
  CHECK(finding(ranking, "outlier")["text"] ==
        "one later Tiling of Mul took 50 µs, against 2 µs for the others");
}

TEST_CASE("the ranking fits a screen, and passes no control character on") {
  GeLog log;
  for (Nanos i = 0; i < 40; ++i) {
    const std::string op = cli::repeated("卷积/long", 30) + "\x1b[31m\a\xC2\x9B\xFF" + std::to_string(i);
    log.span(op, "Til\x1bing", i * 1000, (i * 1000) + 900 - i);
  }
  const Scratch scratch;
  const Path path = write_file(scratch / (std::string(100, 'n') + "\x1b.log"), log.dump());
  const Result result = run({path});
  CHECK(lines(result.out).size() <= 30);
  for (const std::string& line : lines(result.out)) {
    CHECK(cli::width_of(line) <= 80);
    CHECK(std::ranges::none_of(line, [](unsigned char c) { return c < ' '; }));
  }
  CHECK_FALSE(contains(result.out, "\xC2\x9B"));
  CHECK_FALSE(contains(run({path, "--json"}).out, "\xC2\x9B"));
}

TEST_CASE("colour is for terminals, unless NO_COLOR is set") {
  const auto output = [](Strings env, Terminal terminal) {
    env.emplace_back("TERM=xterm");
    return run({fixture("sn0.log"), "-o", "out"}, {.env = env, .terminal = terminal}).out;
  };
  CHECK(contains(output({"NO_COLOR"}, Terminal::out), "\x1b[38;5;"));
  CHECK_FALSE(contains(output({"NO_COLOR=1"}, Terminal::out), "\x1b"));
  CHECK_FALSE(contains(output({"NO_COLOR"}, Terminal::none), "\x1b"));
}

TEST_CASE("the real logs have their known figures" * needs_samples()) {
  const Json executor = ranking_of(sample("ge/real/pytorch_ns.log"));
  CHECK(executor["busy_us"] == 397.9);
  CHECK(executor["idle_us"] == 238.68);
  CHECK(executor["owners"][0]["op"] == "[AsStrided]");
  CHECK(finding(executor, "unaccounted")["text"] ==
        "17% of the time in Execute (67.09 µs) is not in any child span");
  CHECK(finding(ranking_of(sample("ge/real/pytorch_acl.log")), "compile")["text"] ==
        "compiling took 75% of the time, all in the first call of AsStrided");
}

}  // namespace ada::test
