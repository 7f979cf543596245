#include <fmt/core.h>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// Runs a script beside a.log, and gives what it left in out/.
std::map<std::string, std::string> left_by(const std::string& script) {
  static const std::string log = busy_dump(12'000) + busy_dump(3);
  const Scratch scratch;
  write_file(scratch / "a.log", log);
  const Result result = run_shell("set -e; " + script, {.cwd = scratch.path()});
  REQUIRE_MESSAGE(result.status == 0, script, ": ", result.err);
  return read_files(scratch / "out");
}

bool gives_plain_reports(const std::string& script) {
  static const auto plain = left_by("$ADA_PA a.log -o out");
  return plain.size() == 6 && left_by(script) == plain;
}

}  // namespace

TEST_CASE("reports go beside the input, under its stem") {
  const Rows stems{{"a.log", "a"},    {"a", "a"},         {"a.b.txt", "a.b"},  {"workerlog.0", "workerlog.0"},
                   {"a.log.gz", "a"}, {"a.log.zst", "a"}, {"a.12.gz", "a.12"}, {"训练 1.log", "训练 1"}};
  for (const Strings& pair : stems) {
    const Scratch scratch;
    const Path log = write_file(scratch / pair[0], busy_dump(1));
    CHECK(run({log, "--reporter=summary"}).status == 0);
    std::filesystem::remove(log);
    CHECK(list_files(scratch.path()) == Strings{pair[1] + "_summary_0.csv"});
  }
}

TEST_CASE("- reads standard input, and reports in the working folder") {
  const Scratch scratch;
  CHECK(run({"-"}, {.input = busy_dump(1), .cwd = scratch.path()}).status == 0);
  CHECK(list_files(scratch.path()) ==
        Strings{"stdin_op_stat_0.csv", "stdin_summary_0.csv", "stdin_tracing_0.json"});
}

TEST_CASE("a pipe gives the same reports as a file") {
  CHECK(gives_plain_reports("mkfifo a.pipe; cat a.log > a.pipe & $ADA_PA a.pipe -o out"));
}

TEST_CASE("a labelled log with CR line ends keeps its ranks, wherever its blocks are cut") {
  const auto convert = [](std::string_view line_end, int block_size) {
    return left_by(fmt::format(R"(for r in 0 1; do sed "s/^/[rank$r]:/" a.log > $r; done
                                  paste -d '\n' 0 1 | tr '\n' '{}' > b.log
                                  $ADA_PA b.log -o out --strict --block-size {})",
                               line_end, block_size));
  };
  const auto with_newlines = convert("\\n", 262'144);
  CHECK(with_newlines.contains("b_rank1_summary_1.csv"));
  for (const int block_size : {1000, 262'144}) CHECK((convert("\\r", block_size) == with_newlines));
}

TEST_CASE("zstd and gzip input is recognised by content") {
  for (const std::string tool : {"zstd", "gzip"}) {
    CAPTURE(tool);
    CHECK(gives_plain_reports(tool + " < a.log > a.txt; $ADA_PA a.txt -o out"));
    // Several frames, cut in mid-line, as a job that appends leaves them.
    CHECK(gives_plain_reports("split -b 1000003 --filter=" + tool + " a.log > a.txt; $ADA_PA a.txt -o out"));
    // From a pipe that gives the first byte of the signature by itself.
    CHECK(gives_plain_reports(tool +
                              " < a.log > z; { head -c 1 z; sleep 0.2; tail -c +2 z; } | $ADA_PA - -o out;"
                              "for f in out/*; do mv $f ${f/stdin/a}; done"));
  }
}

TEST_CASE("zstd input may begin with a skippable frame, as pzstd writes it" * needs_command("pzstd")) {
  CHECK(gives_plain_reports("pzstd -q a.log -o a.zst; $ADA_PA a.zst -o out"));
}

TEST_CASE("--compress applies to the reports that grow with the log") {
  for (const auto& [tool, suffix] : {std::pair<std::string, std::string>{"zstd", ".zst"}, {"gzip", ".gz"}}) {
    const std::string convert = "$ADA_PA a.log -o out --compress " + tool;
    const auto files = left_by(convert);
    CHECK(files.contains("a_tracing_0.json" + suffix));
    CHECK(files.contains("a_op_stat_0.csv" + suffix));
    CHECK(files.contains("a_summary_0.csv"));
    CHECK(gives_plain_reports(fmt::format("{0}; {1} -dq out/*{2}; rm -f out/*{2}", convert, tool, suffix)));
    CHECK(left_by(convert + " -j 7 --memory 100K --block-size 5000") == files);
  }
}

TEST_CASE("an input that cannot be read is named, with the cause") {
  const Result result = run({"missing.log"});
  CHECK(result.status == 1);
  CHECK(contains(result.err, "missing.log"));
  CHECK(contains(result.err, "No such file"));
  CHECK(result.out.empty());
}

TEST_CASE("an input with no dump gets the three likely causes") {
  for (const std::string make : {"echo hello", "true", "iconv -t UTF-16 a.log", "zstd < /dev/null"}) {
    const Scratch scratch;
    write_file(scratch / "a.log", busy_dump(1));
    const Result result = run_shell(make + " > b.log; $ADA_PA b.log -o out", {.cwd = scratch.path()});
    CAPTURE(make);
    CHECK(result.status == 1);
    for (const char* part : {"b.log", "GE_PROFILING_TO_STD_OUT", "ge_profiling_<pid>.txt", "UTF-8"}) {
      CHECK(contains(result.err, part));
    }
    CHECK(list_files(scratch / "out").empty());
  }
}

TEST_CASE("control characters in names reach neither output") {
  const Scratch scratch;
  const GeLog log = GeLog().span("a\x1b[2Jb", "Til\x1bing", 0, 5000).end("A", "B", 1);
  const Result result = run({write_file(scratch / "x\x1b[2J.log", log.dump())});
  CHECK(result.status == 0);
  CHECK_FALSE(result.err.empty());
  CHECK_FALSE(contains(result.out + result.err, "\x1b"));
}

}  // namespace ada::test
