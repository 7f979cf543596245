// The measuring tools themselves: a wrong one would let every other test pass for nothing.
#include "tests/support/support.hpp"

#include <csignal>

namespace ada::test {

TEST_CASE("a run gives its status and outputs, in the setting asked for") {
  const Scratch scratch;
  write_file(scratch / "a/file", "kept ");
  const Result result = run_shell(
      "cat file -; echo $GREETING ${HOME-unset} $(ulimit -n) >&2; exit 7",
      {.input = "piped", .env = {"GREETING=hello", "HOME"}, .cwd = scratch / "a", .limits = {"--nofile=9"}});
  CHECK(result.status == 7);
  CHECK(result.out == "kept piped");
  CHECK(contains(result.err, "hello unset 9"));
  CHECK_FALSE(contains(result.err, "goodbye"));
  CHECK(list_files(scratch.path()) == Strings{"a/file"});
}

TEST_CASE("peak memory is the child's own") {
  const std::string ballast(100 << 20, 'x');
  CHECK(run_command({"true"}).peak_rss < ballast.size() / 4);
  CHECK(run_command({"dd", "if=/dev/zero", "of=/dev/null", "bs=30M", "count=1"}).peak_rss > 30U << 20);
}

TEST_CASE("a background process takes input and signals") {
  Process process({"cat"});
  process.write("first");
  CHECK(wait_until([&] { return process.out() == "first"; }));
  process.signal(SIGINT);
  CHECK(process.wait().status == 128 + SIGINT);
}

TEST_CASE("only the chosen output is a terminal") {
  const Result result =
      run_shell("test -t 1 && echo out; test -t 2 && echo err >&2", {.terminal = Terminal::err});
  CHECK(result.out.empty());
  CHECK(result.err == "err\n");
}

TEST_CASE("CSV cells may be quoted") {
  const Rows rows = parse_csv("a,b\r\n\"x,\"\"y\"\"\",\"\"\r\n");
  CHECK(rows == Rows{{"a", "b"}, {"x,\"y\"", ""}});
  CHECK(column(rows, "b") == Strings{""});
}

}  // namespace ada::test
