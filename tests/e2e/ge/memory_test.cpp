#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// 3,000,000 spans, more than 64 MiB can hold, over 20,000 ops. The span around them all comes last.
Result convert_long_dump(const std::string& flags) {
  return run_shell(R"(awk 'BEGIN {
      for (i = 0; i < 1500000; ++i) {
        op = "[Default/network/encoder/layer/op" i % 20000 "] [OpExecute]"
        t = 1700000000 + i; thread = " " i % 4 " "
        print t "000000200" thread "UNKNOWN(-1) [Tiling] Start\n" t "000000900" thread "UNKNOWN(-1) [Tiling] End"
        print t "000000100" thread op " Start\n" t "000003000" thread op " End"
      }
      print "1700000000000000000 0 [Model] [ModelExecute] Start\n1800000000000000000 0 [Model] [ModelExecute] End"
      print "Profiling dump end" }' > a.log
    $ADA_PA a.log -q )" +
                   flags + R"( && sed -n '2p;$=' a_op_stat_0.csv)");
}

void check_within(std::size_t most, const std::string& flags) {
  const Result result = convert_long_dump(flags);
  INFO(flags, ": ", result.err);
  CHECK(result.out == "[Model],[ModelExecute],100000000000000.0\r\n3000002\n");
  CHECK(result.peak_rss <= most);
}

}  // namespace

TEST_CASE("a dump of any length takes 64 MiB at most" * needs_native_run()) {
  check_within(64 * mebibyte, "");
}

TEST_CASE("64 threads take no more memory" * needs_native_run()) { check_within(64 * mebibyte, "-j 64"); }

TEST_CASE("--memory lowers the peak" * needs_native_run()) { check_within(40 * mebibyte, "--memory 40M"); }

TEST_CASE("memory stays flat over many dumps with names of their own" * needs_native_run()) {
  const Result result = run_shell(R"(awk 'BEGIN {
      for (i = 0; i < 1000000; ++i) {
        print "1700000000000000000 1 [op" i "] [Tiling] Start\n1700000000000000500 1 [op" i "] [Tiling] End"
        if (i % 2000 == 1999) print "Profiling dump end"
      } }' | $ADA_PA - -q --reporter=summary && ls | wc -l)");
  CHECK(result.out == "500\n");
  CHECK(result.peak_rss <= 64 * mebibyte);
}

TEST_CASE("ranks that are open together share one budget" * needs_native_run()) {
  const Result result = run_shell(R"(awk 'BEGIN {
      for (i = 0; i < 3000000; ++i) {
        stamp = "[rank" i % 64 "]:" 1700000000 + i
        print stamp "000000000 1 [Add] [Tiling] Start\n" stamp "000000500 1 [Add] [Tiling] End"
      } }' | $ADA_PA - -q --reporter=summary && grep -l ',46875,' * | wc -l)");
  CHECK(result.out == "64\n");
  CHECK(result.peak_rss <= 64 * mebibyte);
}

}  // namespace ada::test
