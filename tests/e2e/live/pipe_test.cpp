// The job that writes to the pipe must get to its end, whatever happens to its dumps.
#include <fmt/core.h>

#include "tests/e2e/batch/batch_site.hpp"

namespace ada::test {
namespace {

// The job prints job.log and then more text than a pipe holds. It leaves the file "done" if it survives.
class PipedJob : public Site {
 public:
  explicit PipedJob(const std::string& log) {
    write("job.log", "first\n" + log + "last\n");
    write("more", more);
  }

  [[nodiscard]] Result into(const std::string& command) const {
    Result result = run_shell(fmt::format("{{ cat job.log more && touch done; }} | {}", command), launch({}));
    CHECK(std::filesystem::exists(*this / "done"));
    CHECK(result.status == 1);
    return result;
  }

  const std::string more = std::string(3 << 20, '.') + "\n";
};

std::string dump_with_long_name() {
  return GeLog()
      .span("Add", "Tiling", 0, 5)
      .span(std::string(20'000, 'x'), "Tiling", 6, 9)
      .span("Mul", "Tiling", 10, 12)
      .dump();
}

}  // namespace

TEST_CASE("a dump that passes a limit costs only that dump") {
  for (const std::string flags : {"--tee", "--tee --block-size=100", "--tee -j1", ""}) {
    CAPTURE(flags);
    const PipedJob job(step_dump(0, 20 * microsecond) + dump_with_long_name() + "between\n" +
                       step_dump(2, 22 * microsecond));
    const Result result = job.into("$ADA_PA - -q -o out " + flags);
    // The refused record counts as the job's text.
    CHECK(result.out.starts_with("first\n") == !flags.empty());
    CHECK(result.out.ends_with("\nbetween\nlast\n" + job.more) == !flags.empty());
    CHECK(contains(result.err, "standard input: over the limit of 16384 bytes in a name"));
    CHECK(result.err.find("error") == result.err.rfind("error"));
    CHECK(job.summaries("out") == Strings{"stdin_summary_0.csv", "stdin_summary_2.csv"});
  }
}

TEST_CASE("a spill that fails costs only that dump") {
  const PipedJob job(busy_dump(5000) + "between\n" + step_dump(1, 20 * microsecond));
  const Result result = job.into("TMPDIR=nope $ADA_PA - --tee -q -o out --memory=64K");
  CHECK((result.out == "first\nbetween\nlast\n" + job.more));
  CHECK(contains(result.err, "a temporary file in nope"));
  CHECK(job.summaries("out") == Strings{"stdin_summary_1.csv"});
}

TEST_CASE("a bad --temp-dir is an error at the start, but does not end the job") {
  const PipedJob job(step_dump(0));
  const Result result = job.into("$ADA_PA - --tee -q -o out --temp-dir nope");
  CHECK(contains(result.err, "a temporary file in nope"));
  CHECK((result.out == "first\nlast\n" + job.more));
  CHECK(job.summaries("out") == Strings{"stdin_summary_0.csv"});
}

TEST_CASE("a problem after a lost dump has the log's own line number") {
  const PipedJob job(dump_with_long_name() + GeLog().start("Add", "Tiling", 0).dump());
  CHECK(contains(job.into("$ADA_PA - -q -o out").err, "line 11"));
}

TEST_CASE("text that cannot be passed on costs no dump") {
  const PipedJob job(step_dump(0, 20 * microsecond));
  CHECK(contains(job.into("$ADA_PA - --tee -q -o out > /dev/full").err, "standard output"));
  CHECK(job.summaries("out") == Strings{"stdin_summary_0.csv"});
}

TEST_CASE("a corrupt stream is still read to its end") {
  const PipedJob job("");
  job.write("job.log", "\x1F\x8B\x08 is no gzip stream");
  CHECK(contains(job.into("$ADA_PA - --tee").err, "standard input: the gzip stream is corrupt"));
}

}  // namespace ada::test
