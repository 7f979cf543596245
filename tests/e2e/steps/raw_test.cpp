#include <fmt/core.h>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

constexpr const char* written_table = "step_trace_raw_0_detail_time.csv";
constexpr std::uint64_t job_id = 70'000;

std::string raw_record(std::uint64_t tag, std::uint64_t count, std::uint64_t stream = 0) {
  std::string bytes;
  for (const auto& [value, size] : {std::pair(tag, 8), {7, 2}, {stream, 2}, {count, 8}}) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  }
  return bytes;
}

std::string reduce(std::uint64_t stream, std::uint64_t tag, std::uint64_t start, std::uint64_t end) {
  return raw_record(tag, start, stream) + raw_record(tag + 1, end, stream);
}

std::string step(std::uint64_t forward, std::uint64_t backward, std::uint64_t end,
                 const std::string& reduces = "", std::uint64_t end_tag = 255) {
  return raw_record(job_id, 0) + raw_record(1, forward) + reduces + raw_record(2, backward) +
         raw_record(end_tag, end);
}

std::string two_steps() { return step(100, 150, 160, reduce(9, 3, 110, 120)) + step(170, 220, 240); }

std::string slice_name(int number, int device = 0) {
  return fmt::format("training_trace.46.dev.profiler_default_tag.{}.slice_{}", device, number);
}

struct Job {
  Job() = default;
  explicit Job(std::string_view trace) { write_file(folder / slice_name(0), trace); }

  // The lines of the table, without their CRLF.
  Strings table(Strings flags = {}) {
    flags.insert(flags.begin(), {folder.path(), "--json"});
    result = run(flags);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    Strings rows = lines(read_file(folder / "ada-pa" / written_table));
    for (std::string& row : rows) {
      CHECK(row.ends_with('\r'));
      row.pop_back();
    }
    return rows;
  }
  [[nodiscard]] std::string problems() const { return Json::parse(result.out)["problems"].dump(); }

  Scratch folder;
  Result result;
};

constexpr std::string_view nine_columns =
    "step_num,start_point,end_point,total,fp_point,bp_point,iteration_interval,fp_and_bp,tail";

TEST_CASE("a raw step trace gives layout A") {
  Job job(two_steps());
  CHECK(job.table() ==
        Strings{fmt::format("{0},{1}_start_point,{1}_end_point,{1}", nine_columns, "stream_9_parallel_0"),
                "1,100,160,60,100,150,0,50,10,110,120,10", "2,160,240,80,170,220,10,50,20,0,0,0",
                "-,160,240,80,170,220,10,50,20,0,0,0"});
  CHECK(job.problems() == "{}");
  const Json events = read_json(job.folder / "ada-pa/step_trace_0_tracing_0.json")["traceEvents"];
  REQUIRE(events.size() == 7);
  CHECK(events[2]["name"] == "stream_9_parallel_0@reduce");
  CHECK(events[2]["ts"] == 1.1);
  CHECK(events[2]["dur"] == 0.1);
}

TEST_CASE("layout B names reduces by the point file, and checks their tags") {
  Job job(step(100, 150, 160, reduce(9, 4, 101, 102) + reduce(9, 3, 110, 120) + reduce(8, 7, 130, 135)));
  write_file(job.folder / "data/Framework.host.vm.point.0.slice_0", "1 Default/Cast-op6\r\n3 a-b/AllRe");
  write_file(job.folder / "data/Framework.host.vm.point.0.slice_1", "duce-x-op7\r\n");
  write_file(job.folder / "data/Framework.host.vm.point.1.slice_0", "7 Other-op1\n");
  const Strings table = job.table({"--step-layout", "b"});
  CHECK(table[0] == fmt::format("{0},{1},{1}_start_point,{1}_end_point,{2},{2}_start_point,{2}_end_point",
                                nine_columns, "stream_9_1_AllReduce", "stream_8_0_parallel"));
  CHECK(table[1] == "1,100,160,60,100,150,0,50,10,10,110,120,5,130,135");
  CHECK(job.problems() == R"({"unpaired_points":2})");
  CHECK(contains(run({"steps", job.folder.path()}).out, "starts at Default/Cast-op6"));
}

TEST_CASE("slices are one stream in the order of their numbers, for each device") {
  const std::string trace = two_steps();
  Job job;
  for (int i = 0; i < 12; ++i)
    write_file(job.folder / "data" / slice_name(i), trace.substr(static_cast<std::size_t>(i) * 17, 17));
  write_file(job.folder / (slice_name(0) + ".done"), "marker");
  write_file(job.folder / "data" / slice_name(0, 1), step(5, 6, 7));
  CHECK(job.table({"--block-size", "3"}) == Job(trace).table());
  CHECK(job.result.err == "");
  CHECK(read_csv(job.folder / "ada-pa/step_trace_raw_1_detail_time.csv").size() == 3);
  CHECK(json_lines(run({"steps", job.folder.path(), "--json"}).out).at(1)["device"] == "1");
  CHECK(Json::parse(run({"steps", job.folder / "data" / slice_name(4), "--json"}).out)["total_steps"] == 2);
}

TEST_CASE("a cut step trace is read as far as it goes") {
  Job job(two_steps() + raw_record(job_id, 0) + raw_record(1, 300) + "partial");
  write_file(job.folder / slice_name(2), "");
  CHECK(job.table() == Job(two_steps()).table());
  CHECK(job.problems() == R"({"partial_record":1,"unfinished_step":2})");
  CHECK(contains(job.result.err, "slice_1 is missing"));
}

TEST_CASE("the end tag is 65535 if that comes before the second forward pass") {
  CHECK(
      Job(step(100, 150, 160, reduce(9, 255, 110, 120), 65'535) + step(170, 220, 240, "", 65'535)).table() ==
      Job(two_steps()).table());
}

TEST_CASE("markers of two jobs are refused, and a trace without a step writes nothing") {
  for (const auto& [trace, message] :
       {std::pair(two_steps() + raw_record(job_id + 1, 0), "job id mismatch"),
        {two_steps() + raw_record(0, 0), "job id mismatch"},
        {raw_record(0, 0) + raw_record(1, 5), "no complete step in 2 records"}}) {
    const Job job(trace);
    const Result result = run({job.folder.path()});
    CHECK(result.status == 1);
    CHECK(contains(result.err, message));
    CHECK(list_files(job.folder.path()) == Strings{slice_name(0)});
  }
}

TEST_CASE("a lost end discards its step and the previous end") {
  Job job(step(100, 150, 160) + raw_record(job_id, 0) + raw_record(1, 170) + raw_record(2, 180) +
          step(300, 350, 360));
  CHECK(job.table()[2] == "2,300,360,60,300,350,0,50,10");
  CHECK(job.problems() == R"({"lost_ends":1})");
}

TEST_CASE("an incomplete step uses up its number, and the last of two points wins") {
  Job job(step(100, 150, 160) + step(170, 0, 240) +
          step(245, 300, 310, raw_record(1, 250) + raw_record(2, 260)));
  CHECK(job.table()[2] == "3,240,310,70,250,300,10,50,10");
  CHECK(job.problems() == R"({"incomplete_steps":1})");
}

TEST_CASE("the step that sets up the data queue is discarded") {
  Job job(two_steps());
  write_file(job.folder / "Framework.host.vm.task_desc_info.0.slice_0",
             "Default/Cast-op6 32 1 0\nDefault/InitDataSetQueue-op1 1 2 0\n");
  CHECK(job.table() ==
        Strings{std::string(nine_columns), "1,160,240,80,170,220,10,50,20", "0,0,0,0,0,0,0,0,0"});
}

TEST_CASE("the first step fixes the reduces, and an odd stream gives none") {
  Job job(step(100, 150, 160, reduce(9, 3, 110, 120) + raw_record(5, 111, 8)) +
          step(170, 220, 240, reduce(8, 5, 171, 172) + reduce(9, 3, 180, 185) + reduce(9, 7, 190, 195)));
  CHECK(job.table()[2] == "2,160,240,80,170,220,10,50,20,180,185,5");
  CHECK(job.problems() == R"({"late_reduces":2,"unpaired_points":1})");
}

TEST_CASE("the average rounds ties to even, and its sums pass 64 bits") {
  CHECK(Job(step(1, 2, 10) + step(11, 14, 20) + step(22, 24, 31)).table().back() == "-,15,26,10,16,19,2,2,6");
  constexpr std::uint64_t top = ~std::uint64_t{0};
  Job job(step(top - 9, top - 8, top - 7) + step(top - 6, top - 5, top - 4) + step(top - 2, top - 1, top));
  CHECK(split(job.table().back(), ',')[2] == std::to_string(top - 2));
  CHECK(job.problems() == R"({"unplaced_spans":9})");
  CHECK(Job(step(100, 90, 160)).table()[1] == "1,100,160,60,100,90,0,-10,70");
}

TEST_CASE("filters say that they do not apply to the step table") {
  Job job(two_steps());
  CHECK(job.table({"--op", "tail"}).size() == 4);
  CHECK(Json::parse(job.result.out)["spans"] == 2);
  CHECK(contains(job.result.err, "filters do not apply to step_trace_raw_0"));
  CHECK(contains(run({job.folder.path(), "--op", "tail"}).out, "2 steps (filters do not apply)"));
}

TEST_CASE("our step table is replaced and never searched for; the vendor's is neither") {
  const Job job(two_steps());
  const Scratch out;
  CHECK(run({job.folder.path(), "-o", out.path()}).status == 0);
  CHECK(run({job.folder.path(), "-o", out.path(), "--step-layout", "b"}).status == 0);
  CHECK(contains(read_file(out / written_table), "stream_9_0_parallel"));
  CHECK(run({out.path()}).status == 1);
  CHECK(run({"steps", out.path()}).status == 0);
  // As the input of a run into its own folder, it is not removed as outdated.
  CHECK(run({out / written_table, "-o", out.path()}).status == 0);

  const Scratch vendor;
  const std::string content = read_file(out / written_table);
  write_file(vendor / written_table, content);
  const Result refused = run({job.folder.path(), "-o", vendor.path()});
  CHECK(refused.status == 1);
  CHECK(contains(refused.err, "will not overwrite"));
  CHECK(list_files(vendor.path()) == Strings{written_table});
  CHECK(run({vendor.path(), "-o", vendor.path()}).status == 0);
  CHECK(read_file(vendor / written_table) == content);
}

TEST_CASE("a search finds each job below a folder once") {
  const Scratch root;
  write_file(root / "a/profiler/JOBX/data" / slice_name(0), two_steps());
  write_file(root / "a/profiler" / written_table, "the same job, so it is not read");
  write_file(root / "b" / written_table, read_file(fixture("steps") / written_table));
  write_file(root / "b/cpu_op_execute_timestamp_0.txt", "A;HostCpuOps;1,1 ");
  std::filesystem::create_directory_symlink("a", root / "link");
  std::filesystem::create_directory_symlink("..", root / "b/up");
  for (int round = 0; round < 2; ++round) {
    const Result result = run({root.path(), "--json"});
    CHECK(result.status == 0);
    CHECK(json_lines(result.out).size() == 3);
  }
  CHECK(read_csv(root / "a/profiler/JOBX/ada-pa" / written_table).size() == 4);
  CHECK(Json::parse(run({"steps", root / "b", "--json"}).out)["total_steps"] == 3);
}

TEST_CASE("named from within data/, a job keeps its files, and reports stay there") {
  const Scratch job;
  write_file(job / "data" / slice_name(0), two_steps());
  write_file(job / "Framework.host.vm.task_desc_info.0.slice_0", "Default/InitDataSetQueue 1 2 0");
  CHECK(Json::parse(run({"steps", ".", "--json"}, {.cwd = job / "data"}).out)["total_steps"] == 1);
  CHECK(run({job / "data/"}).status == 0);
  CHECK(read_csv(job / "data/ada-pa" / written_table).size() == 3);
}

TEST_CASE("a long step trace is held on disk, and read back as a CSV") {
  std::string reduces;
  for (std::uint64_t stream = 0; stream < 30; ++stream)
    reduces += reduce(stream, 3, 43'806'850'547, 43'806'850'548);
  std::string trace;
  for (std::uint64_t i = 1; i <= 6000; ++i)
    trace += step(i * 100, (i * 100) + (i % 50) + 1, (i * 100) + 60, reduces);
  const Job job(trace);
  REQUIRE(run({job.folder.path(), "--reporter", "step-trace"}).status == 0);
  const Path table = job.folder / "ada-pa" / written_table;
  CHECK(std::filesystem::file_size(table) > (4U << 20));
  const Json series =
      Json::parse(run({"steps", table, "--phase", "fp_and_bp", "--time-type", "systime", "--json"}).out);
  std::vector<int> wanted;
  for (int i = 1; i <= 6000; ++i) wanted.push_back((i % 50) + 1);
  CHECK((series["info"]["fp_and_bp"] == wanted));
}

TEST_CASE("raw step traces give MindInsight's tables" * needs_samples()) {
  for (const auto& [job, expected, layout] :
       {std::tuple("JOB1", "JOB1/step_trace_raw_0_detail_time.csv", "a"),
        {"JOB3", "JOB3/step_trace_raw_1_detail_time.csv", "a"},
        {"JOB3", "JOB3-layout-b/step_trace_raw_1_detail_time.csv", "b"}}) {
    const Scratch out;
    CHECK(run({sample("step-trace") / job, "-o", out.path(), "--step-layout", layout, "--strict"}).status ==
          0);
    CHECK(
        (read_file(out / Path(expected).filename()) == read_file(sample("step-trace/expected") / expected)));
  }
}

}  // namespace
}  // namespace ada::test
