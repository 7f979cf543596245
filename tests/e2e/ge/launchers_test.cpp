#include <fmt/core.h>

#include <csignal>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// Two ranks of a real Open MPI job on this machine, each of which prints a dump of 20,000 records.
class MpiJob {
 public:
  MpiJob() {
    for (int rank = 0; rank < 2; ++rank) {
      GeLog log;
      for (Nanos i = 0; i < 10'000; ++i)
        log.span(fmt::format("Op{}", i % 37), "Tiling", 1000 * i, (1000 * i) + (i % 900) + rank);
      write_file(scratch / fmt::format("job_rank{}.log", rank), "loading\n" + log.dump() + "saved\n");
    }
    shell("$ADA_PA job_rank0.log -o apart -q && $ADA_PA job_rank1.log -o apart -q");
  }

  static std::string mpirun(std::string_view flags = "") {
    return fmt::format(
        "OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo mpirun --allow-run-as-root --oversubscribe "
        "-np 2 --tag-output {} sh -c 'printf warning >&2; cat job_rank$OMPI_COMM_WORLD_RANK.log' 2>&1",
        flags);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard): most scripts print nothing
  Result shell(const std::string& script) const {
    Result result = run_shell(script, {.cwd = scratch.path()});
    REQUIRE_MESSAGE(result.status == 0, script, ": ", result.err);
    return result;
  }

  [[nodiscard]] bool has_each_ranks_own_reports() const {
    return list_files(scratch / "out").size() == 6 &&
           read_files(scratch / "out") == read_files(scratch / "apart");
  }

  Scratch scratch;
};

}  // namespace

TEST_CASE("mpirun: a pipe loses no record, and --tee none of the job's text" * needs_command("mpirun")) {
  for (const auto* flags : {"", "--timestamp-output"}) {
    CAPTURE(flags);
    const MpiJob job;
    const Result result = job.shell(MpiJob::mpirun(flags) +
                                    " | $ADA_PA - -o out --strict --tee -q;"
                                    "for f in out/*; do mv $f ${f/stdin/job}; done");
    CHECK(job.has_each_ranks_own_reports());
    for (const auto* text : {"0]<stdout>:loading\n", "1]<stdout>:saved\n", "1]<stderr>:warning"})
      CHECK(contains(result.out, text));
    CHECK_FALSE(contains(result.out, "Tiling"));
  }
}

TEST_CASE("mpirun: following its log loses no record" * needs_command("mpirun")) {
  const MpiJob job;
  write_file(job.scratch / "job.log", "");
  Process follower(ada_pa({"-f", "job.log", "-o", "out", "--json", "--strict"}), {.cwd = job.scratch.path()});
  job.shell("{ " + MpiJob::mpirun() + "; } >> job.log");
  REQUIRE(wait_until([&] { return std::ranges::count(follower.out(), '\n') == 2; }));
  follower.signal(SIGINT);
  for (const Json& dump : json_lines(follower.wait().out)) CHECK(dump.at("problems").empty());
  CHECK(job.has_each_ranks_own_reports());
}

TEST_CASE("processes' dumps are numbered in the order in which they open, and named in --json") {
  const Scratch scratch;
  const GeLog spans = GeLog().span("Add", "Tiling", 0, 5);
  const Path log =
      write_file(scratch / "a.log", "(Slow pid=1) " + GeLog::header(2) +
                                        labelled("(Quick pid=2) ", spans.dump()) + spans.dump() +
                                        labelled("(Slow pid=1) ", spans.records() + "Profiling dump end\n"));
  const auto numbers = [](const std::string& out) {
    Strings found;
    for (const Json& dump : json_lines(out))
      found.push_back(dump.at("dump").dump() + dump.value("process", ""));
    return found;
  };
  const Strings want{"1Quick pid=2", "2", "0Slow pid=1"};
  CHECK(numbers(run({log, "--json", "--strict"}).out) == want);
  CHECK(numbers(run({log, "--json", "--dump=0"}).out) == Strings{"0Slow pid=1"});

  Process follower(ada_pa({"-f", log, "--json"}));
  REQUIRE(wait_until([&] { return std::ranges::count(follower.out(), '\n') == 3; }));
  CHECK(numbers(follower.out()) == want);
}

}  // namespace ada::test
