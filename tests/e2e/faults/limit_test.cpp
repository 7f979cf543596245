// Past a limit comes a quick refusal that names it; below, rough input takes no more than linear time.
#include <fmt/core.h>

#include "core/model/limits.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// The cap on time is far above what linear work needs, and far below what quadratic work would.
Result run_capped(std::string_view before, std::string_view arguments) {
  const std::string caps = runs_natively() ? "prlimit --cpu=60 --data=2000000000" : "";
  return run_shell(fmt::format("{}; {} $ADA_PA {}", before, caps, arguments), {.timeout = 5 * patience});
}

// Pipes the output of a script through ada-pa.
Result convert(const std::string& script, const std::string& flags = "") {
  return run_capped("true", fmt::format("- --json -j 2 {} < <({})", flags, script));
}

// A script that runs awk's `statement` for i from 0 below `count`. `t` and `late` are times that rise and
// fall.
std::string repeat(std::size_t count, std::string_view statement) {
  return fmt::format(R"(awk 'BEGIN {{ for (i = 0; i < {}; ++i) {{ t = "1700000000" (100000000 + i); )"
                     R"(late = "1700000000" (900000000 - i); {} }} }}')",
                     count, statement);
}

// Statements for whole spans, each inside the one before.
constexpr std::string_view nested = R"(print t " 1 [A] [B] Start\n" late " 1 [A] [B] End")";

void check_refused(const Limit& limit, const std::string& script) {
  const Result result = convert(script);
  CHECK(result.status == 1);
  CHECK(contains(result.err, "standard input"));
  CHECK(contains(result.err, limit.what));
}

void check_file_refused(const Limit& limit, const std::string& script, const std::string& file,
                        const std::string& command = "") {
  const Result result =
      run_capped(fmt::format("{{ {}; }} > {}", script, file), fmt::format("{} {}", command, file));
  CHECK(result.status == 1);
  CHECK(contains(result.err, file));
  CHECK(contains(result.err, limit.what));
}

void check_accepted(const std::string& script, std::string_view in_json, const std::string& flags = "") {
  const Result result = convert(script, flags);
  CHECK_MESSAGE(result.status == 0, result.err.substr(0, 1000));
  CHECK(contains(result.out, in_json));
}

std::string count_of(std::string_view key, std::size_t count) { return fmt::format("\"{}\":{}", key, count); }

std::string span_named(std::size_t length, std::string_view names) {
  return fmt::format(R"(long=$(printf %0{}d 0); printf "1700000000000000000 1 {} %s\n" Start End)",
                     length - 2, names);
}

}  // namespace

TEST_CASE("the limit on name length") {
  for (const std::string_view names : {"[$long] [Tiling]", "[Add] [$long]"}) {
    check_accepted(span_named(limits::name_length.most, names), count_of("spans", 1));
    check_refused(limits::name_length, span_named(limits::name_length.most + 1, names));
    check_refused(limits::name_length, span_named(10 * mebibyte, names));
  }
}

TEST_CASE("the limit on distinct names" * needs_native_run()) {
  check_refused(limits::distinct_names,
                repeat(limits::distinct_names.most + 1, R"(print t " 1 [op" i "] [B] End")"));
}

TEST_CASE("the limit on the bytes of all names" * needs_native_run()) {
  check_refused(limits::name_bytes,
                repeat((limits::name_bytes.most / 4000) + 1, R"(printf "%s 1 [%04000d] [B] End\n", t, i)"));
}

TEST_CASE("the limit on open spans" * needs_native_run()) {
  const std::string_view start = R"(print t " 1 [A] [B] Start")";
  check_accepted(repeat(limits::open_spans.most, start),
                 count_of("unpaired_starts", limits::open_spans.most));
  check_refused(limits::open_spans, repeat(limits::open_spans.most + 1, start));
}

TEST_CASE("the limit on nesting depth" * needs_native_run()) {
  check_accepted(repeat(limits::nesting_depth.most, nested), count_of("spans", limits::nesting_depth.most));
  check_refused(limits::nesting_depth, repeat(limits::nesting_depth.most + 1, nested));
}

TEST_CASE("the limit on threads") {
  const std::string_view span = R"(print t " " i " [A] [B] Start\n" t " " i " [A] [B] End")";
  check_accepted(repeat(limits::threads.most, span), count_of("spans", limits::threads.most));
  check_refused(limits::threads, repeat(limits::threads.most + 1, span));
}

TEST_CASE("the limit on ranks") {
  check_refused(limits::ranks,
                repeat(limits::ranks.most + 1, R"(print "[rank" i "]:" t " 1 [A] [B] Start")"));
}

TEST_CASE("the limit on headers with no end marker") {
  check_refused(limits::open_headers, repeat(limits::open_headers.most + 1,
                                             R"(print "Profiler version: 1.0, dump start, records num: 5")"));
}

TEST_CASE("the limits on a table's columns and rows") {
  const std::string steps =
      "step_num,start_point,end_point,total,fp_point,bp_point,iteration_interval,fp_and_bp,tail";
  for (const auto& [file, header] :
       {std::pair<std::string, std::string>{"kernel_details.csv", details_columns()},
        {"step_trace_raw_0_detail_time.csv", steps}}) {
    const std::string start = fmt::format("printf %s '{}'; ", header);
    check_file_refused(limits::columns, start + repeat(limits::columns.most, R"(printf ",c" i)"), file);
    check_file_refused(limits::row_length, start + R"(printf '\n"'; yes | head -c 9000000)", file);
  }
  check_file_refused(limits::row_length, "yes | tr -d '\\n' | head -c 9000000",
                     "cpu_op_execute_timestamp_0.txt");
}

TEST_CASE("the limit on the records of a step") {
  const std::string records = fmt::format("head -c {} /dev/zero", 20 * (limits::step_records.most + 1));
  check_file_refused(limits::step_records, records, "training_trace.46.dev.profiler_default_tag.0.slice_0");
}

TEST_CASE("the limit on JSON depth") {
  check_file_refused(limits::json_depth, repeat(200'000, R"(printf "[")"), "settings.json", "config");
}

TEST_CASE("durations whose sum would overflow are refused") {
  const Result result =
      convert(repeat(2, R"(print t " 1 [A] [B] Start\n9000000000000000000 1 [A] [B] End")"));
  CHECK(result.status == 1);
  CHECK(contains(result.err, "summed durations"));
}

TEST_CASE("Ends that never match are linear, however many Starts are open" * needs_native_run()) {
  check_accepted(repeat(500'000, R"(print t " 1 [A] [B] Start\n" t " 1 [C] [B] End")"),
                 count_of("unpaired_ends", 500'000));
}

TEST_CASE("Ends on another thread than their Starts are linear" * needs_native_run()) {
  check_accepted(repeat(300'000, R"(print t " " i % 1000 " [A] [B] Start")") + ";" +
                     repeat(300'000, R"(print late " " 5000 * (i % 2) " [A] [B] End")"),
                 count_of("spans", 300'000));
}

TEST_CASE("nameless spans that outlive deep nesting are linear" * needs_native_run()) {
  const std::string_view outliving =
      R"(print "1700000000" (200000000 + i) " 1 [] [B] Start\n1700000001" (100000000 + i) " 1 [] [B] End")";
  check_accepted(repeat(200'000, nested) + ";" + repeat(200'000, outliving), count_of("spans", 400'000),
                 "--reporter=ops --reporter=spans --reporter=single-op");
}

TEST_CASE("executions that all partly overlap are linear" * needs_native_run()) {
  const std::string_view staircase =
      R"(print t " 1 [Model] [Execute] Start\n1700000001" (100000000 + i) " 1 [Model] [Execute] End")";
  check_accepted(repeat(200'000, staircase), count_of("spans", 200'000),
                 "--reporter=spans --reporter=single-op");
}

TEST_CASE("a gigabyte of progress bar with no newline takes no memory" * needs_native_run()) {
  const std::string span = repeat(1, nested);
  const Result result = convert(
      span + "; yes ' 50%|#####     | 5/10 [00:01<00:01, 4.50it/s]' | tr '\\n' '\\r' | head -c 1G;" + span);
  CHECK(contains(result.out, count_of("spans", 2)));
  CHECK(result.peak_rss <= 64 * mebibyte);
}

TEST_CASE("long lines that almost hold records are linear" * needs_native_run()) {
  for (const std::string_view piece : {"7", "[", "] ", "1 1 [", "1 1 [a] [", "Profiler version: ", " "}) {
    CAPTURE(piece);
    check_accepted(
        fmt::format("{0}; yes '{1}' | tr -d '\\n' | head -c 8M; echo; {0}", repeat(1, nested), piece),
        count_of("spans", 2));
  }
}

}  // namespace ada::test
