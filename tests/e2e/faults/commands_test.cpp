// The faults of this folder's other tests, for every other command and format.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <csignal>

#include "tests/e2e/faults/fault_site.hpp"
#include "tests/support/kernel_table.hpp"

namespace ada::test {
namespace {

constexpr int fault_rows = 1500;

template <class Row>
std::string rows_after(std::string text, Row row) {
  for (std::uint64_t i = 1; i <= fault_rows; ++i) text += row(i);
  return text;
}

std::string raw_step(std::uint64_t step) {
  std::string bytes;
  for (const std::uint64_t tag : {1U, 2U, 255U}) {
    const std::uint64_t count = (step * 1000) + tag;
    bytes.append(std::bit_cast<std::array<char, 8>>(tag).data(), 8).append(4, '\0');
    bytes.append(std::bit_cast<std::array<char, 8>>(count).data(), 8);
  }
  return bytes;
}

FaultJob job_on(std::string arguments, const std::string& file, std::string content) {
  return {std::move(arguments), file, {{file, std::move(content)}}};
}

FaultJob raw_steps_job(std::string arguments) {
  return {std::move(arguments),
          "JOB",
          {{"JOB/training_trace.46.dev.profiler_default_tag.0.slice_0", rows_after("", raw_step)}}};
}

std::vector<FaultJob> make_jobs() {
  const std::string log = busy_dump(fault_rows);
  const FaultSite::Files logs{{"logs/rank0.log", log}, {"logs/rank1.log", busy_dump(40)}};
  const auto kernel = [](std::uint64_t i) { return add_row(std::to_string(i * 7), "5"); };
  const auto task = [](std::uint64_t i) {
    return fmt::format(
        R"(, {{"ph": "X", "name": "Add", "pid": 1, "ts": {}, "dur": 5, "args": {{"Task Type": "AI_CORE"}}}})",
        i * 7);
  };
  const auto gpu_kernel = [](std::uint64_t i) {
    return fmt::format(R"(, {{"ph": "X", "cat": "kernel", "name": "add", "pid": 0, "ts": {}, "dur": 5}})",
                       i * 7);
  };
  const auto cpu_run = [](std::uint64_t i) { return fmt::format("{}000,0.0005 ", i); };
  const auto step = [](std::uint64_t i) {
    return fmt::format("{0},{0}00,{0}90,90,{0}10,{0}50,10,40,40\n", i);
  };
  const std::string step_header =
      "step_num,start_point,end_point,total,fp_point,bp_point,iteration_interval,fp_and_bp,tail\n";
  return {
      job_on("$IN -o out --compress zstd --reporter={html,perfetto,spans,ops}", "a.log", log),
      job_on("-f $IN -o out --pid $(sh -c 'echo $$')", "a.log", log),
      job_on("- -o out < <(cat $IN)", "a.log", log),
      {"$IN -o out --resume", "logs", logs},
      {"merge $IN", "out", logs, "$ADA_PA logs -o out"},
      {"timeline $IN -o out/job.pftrace", "logs", logs},
      job_on("$IN -o out --reporter=perfetto", "a.pt.trace.json",
             rows_after(R"({"schemaVersion": 1, "traceEvents": [{"ph": "M"})", gpu_kernel) + "]}"),
      job_on("$IN -o out --reporter=perfetto", "kernel_details.csv",
             rows_after(details_columns() + '\n', kernel)),
      job_on(
          "$IN -o out --reporter=perfetto", "trace_view.json",
          rows_after(R"([{"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "Ascend Hardware"}})",
                     task) +
              "]"),
      raw_steps_job("$IN -o out"),
      job_on("$IN -o out", "step_trace_raw_0_detail_time.csv", rows_after(step_header, step)),
      job_on("$IN -o out", "cpu_op_execute_timestamp_0.txt",
             rows_after("Default/Add-op1;HostCpuOps;", cpu_run)),
      job_on("diff $IN $IN", "a.log", log),
      raw_steps_job("steps $IN"),
      job_on("config $IN", "profiler_config.json", read_file(fixture("profiler_config.json"))),
  };
}

bool is_command(const FaultJob& job, std::string_view word) { return job.arguments.starts_with(word); }
bool reads_spans(const FaultJob& job) { return !is_command(job, "merge") && !is_command(job, "config"); }
bool writes_reports(const FaultJob& job) {
  return job.arguments.find("-o out") != std::string::npos || is_command(job, "merge");
}

// Each job that `suits` is disturbed in a site of its own, and must then recover.
void disturb_each(bool (*suits)(const FaultJob&),
                  const std::function<void(const FaultSite&, const FaultJob&)>& disturb) {
  static const std::vector<FaultJob> jobs = make_jobs();
  for (const FaultJob& job : jobs) {
    if (suits != nullptr && !suits(job)) continue;
    CAPTURE(job.arguments);
    CAPTURE(job.input);
    const FaultSite site(job);
    disturb(site, job);
    site.check_recovery();
  }
}

// Through a pipe, as the limit would cut the message short too.
std::string with_file_size(int bytes, std::string_view flags = "") {
  return fmt::format("WITH='prlimit --fsize={}' job {} 2>&1 > /dev/null | cat >&2", bytes, flags);
}

}  // namespace

TEST_CASE("every command: a full disk while writing, before and after a good run") {
  disturb_each(writes_reports, [](const FaultSite& site, const FaultJob& /*job*/) {
    FaultSite::check_refusal(site.shell(with_file_size(300)), "out/", "File too large");
    site.check_recovery();
    CHECK(site.shell(with_file_size(300)).status <= 1);  // --resume has nothing to write
    CHECK((site.reports_now() == site.reports()));
  });
}

TEST_CASE("every command: a temporary folder that is full, or is none") {
  disturb_each(reads_spans, [](const FaultSite& site, const FaultJob& /*job*/) {
    FaultSite::check_refusal(
        site.shell("mkdir temp; " + with_file_size(4000, "--memory 16K --temp-dir temp")),
        "temporary file in temp", "File too large");
    FaultSite::check_refusal(site.shell("rmdir temp && touch temp; job --memory 16K --temp-dir temp"),
                             "temporary file in temp", "Not a directory");
  });
}

TEST_CASE("every command: an output folder that cannot be written") {
  disturb_each(writes_reports, [](const FaultSite& site, const FaultJob& /*job*/) {
    const std::string script =
        fmt::format("mkdir -p out; chmod 555 out; WITH='{}' job", without_privilege(""));
    FaultSite::check_refusal(site.shell(script), "out/", "Permission denied");
    CHECK(site.shell("chmod 755 out").status == 0);
  });
}

TEST_CASE("every command: SIGKILL at any moment") {
  int killed = 0;
  disturb_each(writes_reports, [&](const FaultSite& timed, const FaultJob& job) {
    const auto began = std::chrono::steady_clock::now();
    REQUIRE(timed.shell("job").status == 0);
    const std::chrono::duration<double> whole_run = std::chrono::steady_clock::now() - began;
    for (const double share : {0.2, 0.35, 0.5, 0.65, 0.8}) {
      const FaultSite site(job);
      const Result result =
          site.shell(fmt::format("WITH='timeout -s KILL {:f}' job", share * whole_run.count()));
      killed += static_cast<int>(result.status == 128 + SIGKILL);
      site.check_recovery();
    }
  });
  CHECK(killed > 0);
}

TEST_CASE("every command: a compressed stream that is cut or corrupt") {
  disturb_each(reads_spans, [](const FaultSite& site, const FaultJob& job) {
    const auto& [name, content] = *job.files.begin();
    const std::string place = is_command(job, "- ") ? "standard input" : name;
    for (const std::string tool : {"zstd", "gzip"}) {
      const std::string compressed = run_command({tool}, {.input = content}).out;
      write_file(site / name, compressed.substr(0, compressed.size() / 2));
      FaultSite::check_refusal(site.shell("job"), place, tool + " stream is cut short");
      write_file(site / name, compressed + "text after the stream");
      FaultSite::check_refusal(site.shell("job"), place, tool + " stream is corrupt");
    }
    write_file(site / name, content);
  });
}

TEST_CASE("every command: few file descriptors" * needs_native_run()) {
  disturb_each(nullptr, [](const FaultSite& /*site*/, const FaultJob& job) {
    for (const int most : {5, 6, 7, 9, 16}) {
      CAPTURE(most);
      const FaultSite site(job);
      const Result result = site.shell(fmt::format("WITH='prlimit --nofile={}' job", most));
      if (result.status == 0 || most == 16) {
        CHECK((site.reports_now() == site.reports()));
      } else {
        FaultSite::check_refusal(result, "ulimit -n", "Too many open files");
      }
      site.check_recovery();
    }
  });
}

TEST_CASE("every command: a standard output that is gone, closed or full") {
  disturb_each(nullptr, [](const FaultSite& site, const FaultJob& /*job*/) {
    const Result result = site.shell("exec 9> >(true); wait $!; job >&9");
    CHECK(result.status == 0);
    CHECK((site.reports_now() == site.reports()));
    CHECK(site.shell("job >&- 2>&-").status == 0);
    FaultSite::check_refusal(site.shell("job > /dev/full"), "standard output", "No space left");
  });
}

TEST_CASE("every command: several runs into one folder") {
  disturb_each(writes_reports, [](const FaultSite& site, const FaultJob& /*job*/) {
    const Result result = site.shell(
        "for i in 1 2 3; do job & pids+=($!); done; for p in ${pids[@]}; do wait $p || exit; done");
    CHECK_MESSAGE(result.status == 0, result.err);
    CHECK((site.reports_now() == site.reports()));
  });
}

TEST_CASE("every command: an input that is a loop of symbolic links") {
  const auto names_input = [](const FaultJob& job) { return !is_command(job, "- "); };
  disturb_each(names_input, [](const FaultSite& site, const FaultJob& /*job*/) {
    FaultSite::check_refusal(site.shell("mkdir loop; IN=loop/$IN; ln -s ../$IN $IN; job"), "loop/",
                             "symbolic links");
  });
}

}  // namespace ada::test
