#include <algorithm>
#include <chrono>
#include <csignal>

#include "pipeline/batch/batch_folder.hpp"
#include "tests/e2e/batch/batch_site.hpp"
#include "tests/support/json.hpp"

namespace ada::test {

TEST_CASE("a batch mirrors its inputs' folders, and each report equals that of a plain run") {
  const Site site;
  site.write_job(3, 1);
  site.shell("gzip logs/1/train.log; zstd -q --rm logs/2/train.log; echo hello > logs/notes.txt");
  CHECK(contains(site.succeed({"logs", "-o", "out"}), "4 inputs: 3 converted, 1 skipped"));
  site.shell("for i in 0 1 2; do $ADA_PA -q logs/$i/train.log* -o plain/$i; done");
  CHECK(site.reports("out") == read_files(site / "plain"));

  const Strings printed = lines(site.succeed({"logs/2/train.log.zst", "logs/0/", "-o", "some/", "--json"}));
  REQUIRE(printed.size() == 2);
  CHECK(contains(printed[0], R"("files":["0/train_tracing_0.json")"));
  CHECK(site.summaries("some") == Strings{"0/train_summary_0.csv", "2/train_summary_0.csv"});
}

TEST_CASE("inputs that would share a stem keep their whole names") {
  const Site site;
  for (const auto* name : {"job.out", "job.err", "job.out.txt", "other.log", "t_rank0.log"})
    site.write(Path("logs") / name, step_dump(0));
  site.write("logs/t.log", labelled("[rank0]:", step_dump(0)));
  const Strings expected{"job.err_summary_0.csv", "job.out.txt_summary_0.csv", "job.out_summary_0.csv",
                         "other_summary_0.csv",   "t.log_rank0_summary_0.csv", "t_rank0_summary_0.csv"};
  site.succeed({"logs", "-o", "out"});
  CHECK(site.summaries("out") == expected);
  site.succeed({"logs"});
  CHECK(site.summaries("logs") == expected);
}

TEST_CASE("a search leaves out reports and captures, and ends in spite of loops") {
  const Site site;
  site.write_job(2);
  site.write("elsewhere/x.log", step_dump(0));
  site.write("logs/w_ascend_pt/logs/a.log", step_dump(0));
  site.shell(
      "cd logs; ln -s .. 0/up; ln -s ../.. 0/top; ln -s self self; ln -s 1 latest; ln -s nowhere lost;"
      "ln -s ../elsewhere more; ln -s ../elsewhere/ more/again; mkfifo pipe");
  for (int round = 0; round < 2; ++round) {
    CHECK(contains(site.succeed({"logs", "logs/0", "-o", "logs/out", "--compress=gzip", "--reporter=html"}),
                   "3 inputs: 3 converted\n"));
  }
  CHECK(site.summaries("logs/out") ==
        Strings{"0/train_summary_0.csv", "1/train_summary_0.csv", "more/x_summary_0.csv"});
}

TEST_CASE("a bad input does not stop the rest") {
  const Site site;
  site.write_job(3);
  site.shell("gzip -c logs/0/train.log | head -c 60 > logs/0/cut.log.gz; echo hello > empty.log");
  const Result result = site.run({"absent.log", "logs", "empty.log", "-o", "out", "-q"});
  CHECK(result.status == 1);
  for (const auto* part : {"absent.log: No such file", "cut.log.gz: the gzip stream is cut",
                           "No dump found in empty.log", "6 inputs: 3 converted, 3 failed"})
    CHECK(contains(result.err, part));
  CHECK(site.summaries("out").size() == 3);
}

TEST_CASE("a folder with no dump at all is an error") {
  const Site site;
  site.shell("mkdir none text; echo hello > text/a.log");
  CHECK(site.run({"none"}).status == 1);
  const Result result = site.run({"text"});
  CHECK(result.status == 1);
  CHECK(contains(result.err, "GE_PROFILING_TO_STD_OUT"));
}

TEST_CASE("--files-from takes a list as people save it") {
  const Site site;
  site.write_job(3);
  using namespace std::string_literals;
  for (const std::string& list : {"logs/0/train.log\nlogs/2/train.log\n"s,
                                  "\xEF\xBB\xBFlogs/0/train.log  \r\n\r\nlogs/2"s, "logs/0\0logs/2\0"s}) {
    site.shell("rm -rf out");
    site.succeed({"--files-from=-", "-o", "out"}, {.input = list});
    CHECK(site.summaries("out") == Strings{"0/train_summary_0.csv", "2/train_summary_0.csv"});
  }
  CHECK(contains(site.run({"--files-from=-"}, {.input = "\xFF\xFEl\0"s}).err, "UTF-16"));
}

TEST_CASE("--resume converts only what is not complete and current") {
  const Site site;
  site.write_job(5);
  const Strings resume{"logs", "-o", "out", "--resume"};
  site.succeed({"logs", "-o", "out"});
  CHECK(contains(site.succeed(resume), "0 converted, 5 up to date"));

  append_file(site / "logs/0/train.log", step_dump(1));
  site.shell("rm out/1/train_tracing_0.json; : > out/2/train_summary_0.csv");
  CHECK(contains(site.succeed(resume), "3 converted, 2 up to date"));
  site.shell("for file in out/.ada-pa/*; do truncate -s -3 $file; done");
  CHECK(contains(site.succeed(resume), "5 converted"));
  site.succeed({"logs", "-o", "fresh"});
  CHECK(read_files(site / "out") == read_files(site / "fresh"));

  CHECK(contains(site.succeed({"logs", "-o", "out", "--resume", "--absolute-time"}), "5 converted"));
  CHECK(site.run({"logs", "--resume"}).status == 2);
}

TEST_CASE("--resume distrusts what a power cut may leave, and the state of another release") {
  const Site site;
  site.write_job(4);
  site.write("logs/3/train.log", busy_dump(1'000));
  const Strings resume{"logs", "-o", "out", "--resume"};
  site.succeed(resume);
  const Site::Files whole = read_files(site / "out");
  site.shell(
      "zero() { size=$(stat -c%s $1); truncate -s $((size * $2 / 2)) $1; truncate -s $size $1; };"
      "zero out/0/train_summary_0.csv 0; zero out/3/train_tracing_0.json 1");
  CHECK(contains(site.succeed(resume), "2 converted, 2 up to date"));
  // A record has its name only once it and its reports are on the disk.
  site.shell("set -- out/.ada-pa/*.record; mv $1 ${1%.record}.unsynced; : > $2");
  CHECK(contains(site.succeed(resume), "2 converted, 2 up to date"));
  CHECK(read_files(site / "out") == whole);

  batch::Folder state(site / "out");
  batch::Head head = batch::read_record(state, "1/train").value_or(batch::Head());
  CHECK(contains(site.succeed({"--version"}), head.program));
  for (const bool is_same_release : {true, false}) {
    if (!is_same_release) head.program = "0.9.0";
    batch::RecordWriter(state, head).commit();
    state.finish();
    CHECK(contains(site.succeed(resume), is_same_release ? "0 converted" : "1 converted"));
  }
}

TEST_CASE("--resume notices a change in any file of a capture, and none in its reports") {
  const Site site;
  site.shell("mkdir job; cp -r '" + fixture("raw_ascend_pt").string() + "' job/a_ascend_pt");
  const Strings resume{"job", "-o", "job/a_ascend_pt/out", "--resume"};
  site.succeed(resume);
  CHECK(contains(site.succeed(resume), "1 up to date"));
  for (const std::string& name : list_files(fixture("raw_ascend_pt"))) {
    CAPTURE(name);
    const Path file = site / "job/a_ascend_pt" / name;
    std::filesystem::last_write_time(file, std::filesystem::last_write_time(file) - std::chrono::hours(1));
    CHECK(contains(site.succeed(resume), "1 converted"));
  }
  site.shell("mv job/*/PROF*/host/end_info .");
  CHECK(contains(site.succeed(resume), "1 converted"));
  site.shell("mv end_info job/*/PROF*/host/");
  CHECK(contains(site.succeed(resume), "1 converted"));
}

TEST_CASE("--resume notices the file that names a step table's ops") {
  const Site site;
  site.shell("cp -r '" + fixture("steps").string() + "' job; rm -f job/step_trace_point_info*");
  const Strings resume{"job", "-o", "out", "--resume"};
  site.succeed(resume);
  CHECK(contains(site.succeed(resume), "1 up to date"));
  site.write("job/step_trace_point_info.json", R"({"fp_start": "Conv", "bp_end": "Add"})");
  CHECK(contains(site.succeed(resume), "1 converted"));
}

TEST_CASE("a trace of the CPU alone is skipped beside a capture, and read by itself") {
  const Site site;
  const std::string events =
      R"("traceEvents": [{"ph": "X", "cat": "python_function", "name": "loop.py(1): run",
      "pid": 8, "tid": 8, "ts": 1000.0, "dur": 50.0}]})";
  SUBCASE("on a machine without a GPU") {
    site.write("profiles/a.pt.trace.json", R"({"schemaVersion": 1, "deviceProperties": [ ], )" + events);
  }
  SUBCASE("of vLLM's front end") {
    site.write("profiles/a_8.async_llm.1.pt.trace.json",
               R"({"schemaVersion": 1, "deviceProperties": [{"id": 0}], )" + events);
  }
  CHECK(Json::parse(site.succeed({"profiles", "-o", "alone", "--json"}))["format"] == "gpu-trace");
  site.shell("cp -r '" + fixture("raw_ascend_pt").string() + "' profiles/");
  const std::string text = site.succeed({"profiles", "-o", "out"});
  CHECK(contains(text, "1 converted, 1 skipped"));
  CHECK_FALSE(contains(text, "CUDA"));
  const Json job = Json::parse(site.succeed({"merge", "out", "--json"}));
  CHECK(job["format"] == "kernels");
  CHECK(job["skipped"].size() == 1);
  site.shell("$ADA_PA profiles/* -o named -q");
  CHECK(Json::parse(site.succeed({"merge", "named", "--json"}))["format"] == "kernels");
  CHECK(site.run({"diff", "profiles", fixture("raw_ascend_pt"), "--fail-above=0"}).status == 0);
}

TEST_CASE("FILE.gz beside FILE is passed over in silence only if it is a copy") {
  const Site site;
  site.shell("mkdir d; cp '" + fixture("gpu/train.pt.trace.json").string() + "' d/t.json; gzip -k d/t.json");
  CHECK(json_lines(site.succeed({"d", "-o", "copy", "--json"})).size() == 1);
  site.shell("echo >> d/t.json");
  CHECK(json_lines(site.succeed({"d", "-o", "both", "--json"})).size() == 2);

  site.shell("cp -r '" + fixture("train_ascend_pt").string() + "' c; gzip -k c/*/kernel_details.csv");
  CHECK(site.run({"c", "-o", "copy"}).err.empty());
  site.shell("echo other | gzip > c/ASCEND_PROFILER_OUTPUT/kernel_details.csv.gz");
  CHECK(contains(site.run({"c", "-o", "copy"}).err, "kernel_details.csv.gz is not read"));
}

TEST_CASE("--strict remembers the problems of an input that --resume skips") {
  const Site site;
  site.write("logs/a.log", GeLog().span("Add", "Tiling", 0, 9).records());
  for (int round = 0; round < 2; ++round)
    CHECK(site.run({"logs", "-o", "out", "--resume", "--strict"}).status == 3);
}

TEST_CASE("threads, memory and descriptors change neither files nor output") {
  const Site site;
  site.write_job(30);
  site.write("logs/7/big.log", busy_dump(3'000));
  const std::string printed = site.succeed({"logs", "-o", "one", "-j1", "--json"});
  CHECK(site.succeed({"logs", "-o", "many", "-j8", "--json"}) == printed);
  CHECK(site.succeed({"logs", "-o", "tight", "-j8", "--memory=8M", "--json"}) == printed);
  CHECK(site.succeed({"logs", "-o", "few", "-j8", "--json"}, {.limits = {"--nofile=12"}}) == printed);
  for (const auto* folder : {"many", "tight", "few"})
    CHECK(read_files(site / folder) == read_files(site / "one"));
}

TEST_CASE("a batch that is killed, or runs twice at once, ends in the same files") {
  const Site site;
  site.write_job(150);
  site.succeed({"logs", "-o", "calm"});
  for (const int reached : {3, 40, 90}) {
    Process batch(ada_pa({"logs", "-o", "killed", "--resume"}), site.launch());
    REQUIRE(wait_until([&] { return std::filesystem::exists(site / "killed" / std::to_string(reached)); }));
    batch.signal(SIGKILL);
    batch.wait();
  }
  site.succeed({"logs", "-o", "killed", "--resume"});
  CHECK(read_files(site / "killed") == read_files(site / "calm"));

  site.shell("$ADA_PA -q logs -o twice & $ADA_PA -q logs -o twice && wait $!");
  CHECK(read_files(site / "twice") == read_files(site / "calm"));
}

TEST_CASE("one file, or a folder without -o, leaves no batch state") {
  const Site site;
  site.write_job(2);
  site.succeed({"logs/0/train.log", "-o", "out"});
  CHECK(list_files(site / "out").size() == 3);
  site.succeed({"logs"});
  CHECK(list_files(site / "logs").size() == 8);
  CHECK(list_files(site / ".").size() == 11);
}

TEST_CASE("shards share the inputs evenly, each once") {
  const Site site;
  site.write_job(8);
  site.shell("for i in $(seq 0 7); do echo > logs/$i/train.err; done");
  Strings all;
  for (const std::string index : {"0", "1"}) {
    site.succeed({"logs", "-o", index, "--shard", index + "/2"});
    CHECK(site.summaries(index).size() == 4);
    std::ranges::copy(site.summaries(index), std::back_inserter(all));
  }
  std::ranges::sort(all);
  site.succeed({"logs", "-o", "whole"});
  CHECK(all == site.summaries("whole"));

  site.succeed({"logs", "-o", "auto", "--shard=auto"},
               {.env = {"OMPI_COMM_WORLD_RANK=1", "OMPI_COMM_WORLD_SIZE=2", "SLURM_ARRAY_TASK_ID"}});
  CHECK(site.summaries("auto") == site.summaries("1"));
  CHECK(contains(site.succeed({"logs", "-o", "spare", "--shard=99/100"}), "0 inputs"));
  CHECK(site.run({"logs", "--shard=2/2"}).status == 2);
}

}  // namespace ada::test
