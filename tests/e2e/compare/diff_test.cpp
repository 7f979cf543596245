#include <fmt/core.h>

#include "tests/stages/job/job_simulator.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// `count` calls of `length` each, one after another.
GeLog& calls(GeLog& log, std::string_view op, std::string_view event, Nanos start, int count, Nanos length) {
  for (int i = 0; i < count; ++i) log.span(op, event, start + (i * length), start + ((i + 1) * length));
  return log;
}

struct Runs {
  Runs() {
    GeLog old_log;
    calls(old_log, "Add", "Tiling", 0, 2, 1000);
    calls(old_log, "Mul", "Tiling", 100'000, 2, 1000);
    calls(old_log, "Gone", "Tiling", 200'000, 1, 500);
    calls(old_log, "Same", "Tiling", 300'000, 1, 5500);
    calls(old_log, "Same", "SyncStream", 400'000, 1, 1000);
    write_file(before, old_log.dump());
    GeLog new_log;
    calls(new_log, "Add", "Tiling", 0, 5, 1000);
    calls(new_log, "Mul", "Tiling", 100'000, 2, 2000);
    calls(new_log, "=New", "Tiling", 200'000, 1, 100);
    calls(new_log, "Same", "Tiling", 300'000, 1, 5500);
    calls(new_log, "Same", "SyncStream", 400'000, 1, 51'000);
    calls(new_log, "Same", "Compute", 500'000, 1, 50);
    write_file(after, new_log.dump());
  }

  [[nodiscard]] Path report_of(const Path& log) const {
    run({log, "--reporter=ops"});
    return scratch / (log.stem().string() + "_ops_0.csv");
  }

  Scratch scratch;
  Path before = scratch / "before.log";
  Path after = scratch / "after.log";
};

Json diff(Strings arguments) {
  arguments.insert(arguments.begin(), {"diff", "--json"});
  const Result result = run(arguments);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return Json::parse(result.out);
}

Strings causes(const Json& answer) {
  Strings found;
  for (const Json& change : answer["changes"]) {
    found.push_back(fmt::format("{} {} {}", change["op"].get<std::string>(),
                                change["cause"].get<std::string>(), change["change_us"].get<double>()));
  }
  return found;
}

}  // namespace

TEST_CASE_FIXTURE(Runs, "diff lists changes by size, tells their causes apart, and writes no file") {
  const Json answer = diff({before, after});
  CHECK(causes(answer) == Strings{"[Same] slower calls 50", "[Add] more calls 3", "[Mul] slower calls 2",
                                  "[Gone] vanished -0.5", "[=New] new 0.1", "[Same] new 0.05"});
  CHECK(answer["busy_before_us"] == 10);
  CHECK(answer["busy_after_us"] == 14.6);
  CHECK(list_files(scratch.path()) == Strings{"after.log", "before.log"});
  CHECK(contains(run({"diff", before, after}).out, "more calls: count 2 → 5 (+3 µs)"));
  CHECK(contains(run({"diff", before, before}).out, "no change"));
}

TEST_CASE_FIXTURE(Runs, "ops reports compare like their logs") {
  CHECK(diff({report_of(before), report_of(after)}) == diff({before, after}));
  CHECK(diff({report_of(before), after, "--skip-first"}) == diff({before, after, "--skip-first"}));
  CHECK(causes(diff({report_of(before), report_of(after), "--op=^Mul$"})) == Strings{"[Mul] slower calls 2"});
  CHECK(run({"diff", report_of(before), after, "--from=1us"}).status == 2);
}

TEST_CASE_FIXTURE(Runs, "an ops report that a spreadsheet saved gives the same result") {
  std::string saved = read_file(report_of(before));
  std::ranges::replace(saved, ',', ';');
  std::ranges::replace(saved, '.', ',');
  const Path path =
      write_file(scratch / "saved.txt", "\xEF\xBB\xBFOps of Monday;;\r\n;;\r\n" + saved + ";;\r\n");
  CHECK(diff({path, after}) == diff({before, after}));
}

TEST_CASE_FIXTURE(Runs, "a table that is no ops report is refused with the cause") {
  const auto refusal = [&](const std::string& text) {
    const Result result = run({"diff", write_file(scratch / "bad.csv", text), after});
    CHECK(result.status == 1);
    return result.err;
  };
  const std::string header = "op,event,phase,count,self(us),first_self(us)\n";
  CHECK(contains(refusal("event,count\n[Tiling],1\n"), "bad.csv: this is no ops report"));
  CHECK(contains(refusal("op,event,phase,count\na,b,other,1\n"), "the column self(us) is missing"));
  CHECK(contains(refusal(header + "a,b,other,1,1.2E+15,1\n"), "line 2: self(us) \"1.2E+15\" was rounded"));
  CHECK(contains(refusal(header + "a,b,other,1,1\n"), "line 2 has 5 cells"));
}

TEST_CASE_FIXTURE(Runs, "--fail-above looks at host time without waits") {
  CHECK(run({"diff", before, after, "--fail-above", "46"}).status == 0);
  CHECK(run({"diff", before, after, "--fail-above", "45.9%"}).status == 3);
  CHECK(run({"diff", after, before, "--fail-above", "0"}).status == 0);
  CHECK(run({"diff", before, after, "--fail-above", "much"}).status == 2);
}

TEST_CASE_FIXTURE(Runs, "dumps are summed, --dump picks one, and --skip-first drops one call a rank") {
  const auto dump = [](Nanos length) { return GeLog().span("Add", "Tiling", 0, length).dump(); };
  write_file(before, dump(9000) + dump(1000) + dump(1000));
  write_file(after, dump(5000) + dump(1000) + dump(2000));
  CHECK(causes(diff({before, after})) == Strings{"[Add] faster calls -3"});
  CHECK(causes(diff({before, after, "--dump=1"})).empty());
  CHECK(causes(diff({before, after, "--skip-first"})) == Strings{"[Add] slower calls 1"});
  CHECK(run({"diff", before, after, "--dump=3"}).status == 1);
}

TEST_CASE_FIXTURE(Runs, "sums over different numbers of dumps are not judged") {
  const auto dump = [](Nanos length) { return GeLog().span("Add", "Tiling", 0, length).dump(); };
  write_file(before, dump(1000) + dump(1000) + dump(1000));
  write_file(after, dump(1400) + dump(1400));
  for (const auto& [one, other] : {std::pair(before, after), {after, before}}) {
    const Result result = run({"diff", one, other, "--fail-above=5"});
    CHECK(result.status == 1);
    CHECK(contains(result.err, "--dump N"));
    CHECK(run({"diff", one, other}).out.starts_with("The runs cannot be judged"));
  }
  CHECK(run({"diff", before, after, "--fail-above=5", "--dump=1"}).status == 3);
}

TEST_CASE_FIXTURE(Runs, "--fail-above ends with 1 and the reason where it cannot judge") {
  const auto refusal = [&](const Path& other, const Strings& flags = {}) {
    Strings arguments{"diff", before, other, "--fail-above=5"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Result result = run(arguments);
    CHECK(result.status == 1);
    return result.err;
  };
  CHECK(contains(refusal(write_file(scratch / "empty.log", GeLog().dump())), "AFTER has no spans"));
  CHECK(contains(refusal(after, {"--op=Mistyped"}), "the filter keeps nothing"));
  CHECK(contains(refusal(report_of(after), {"--op=New"}), "the filter keeps nothing of BEFORE"));
  CHECK(contains(refusal(fixture("kernels")), "different formats"));
  const std::string whole = read_file(before);
  const Path cut = write_file(scratch / "cut.log", whole.substr(0, whole.size() / 2));
  CHECK(contains(refusal(cut), "AFTER is cut short"));
  CHECK(run({"diff", before, cut, "--fail-above=5", "--allow-incomplete"}).status == 0);
  CHECK(run({"diff", before, cut}).status == 0);
  CHECK(run({"diff", before, cut, "--strict"}).status == 3);
  CHECK(run({"diff", before, after, "--strict"}).status == 0);
}

TEST_CASE_FIXTURE(Runs, "a folder of logs may stand on each side, and -o writes a page") {
  for (const std::string rank : {"0", "1"}) {
    write_file(scratch / "old" / rank / "train.log", read_file(before));
    write_file(scratch / "new" / rank / "train.log", read_file(after));
  }
  write_file(scratch / "new/notes.txt", "hello\n");
  const Json answer = diff({scratch / "old", scratch / "new", "-o", scratch / "pages/diff.html"});
  CHECK(answer["gate"]["measure"] == "busy");
  CHECK(answer["gate"]["after_us"] == 29.2);
  CHECK(contains(read_file(scratch / "pages/diff.html"), "The busy time grew by 46.0%"));
  CHECK(run({"diff", before, after, "-o", before}).status == 2);
}

TEST_CASE("--skip-first keeps the first calls in the ops report of a capture") {
  const Scratch scratch;
  const Path report = write_file(
      scratch / "ops.csv", "op,event,phase,count,self(us),first_self(us)\nAdd,AI_CORE,compute,2,30,20\n");
  CHECK(diff({report, report, "--skip-first"})["busy_after_us"] == 30);
}

TEST_CASE("--json lists thousands of changes as one document") {
  const Scratch scratch;
  std::string report = "op,event,phase,count,self(us),first_self(us)\n";
  const Path one = write_file(scratch / "one.csv", report + "a,b,other,1,1,1\n");
  for (int op = 0; op < 2000; ++op) report += fmt::format("op{},b,other,1,1,1\n", op);
  CHECK(diff({one, write_file(scratch / "many.csv", report)})["changes"].size() == 2001);
}

TEST_CASE("whole jobs are judged by step time, and the rank that grew is named") {
  const Scratch scratch;
  const SimulatedJob slow = simulate_job(5, Fault::slow_kernels);
  write_captures(simulate_job(5, Fault::none), scratch / "before");
  write_captures(slow, scratch / "after");
  const Result result = run({"diff", "before", "after", "--json", "--fail-above=5"}, {.cwd = scratch.path()});
  CHECK(result.status == 3);
  const Json answer = Json::parse(result.out);
  CHECK(answer["gate"]["measure"] == "step");
  CHECK(answer["ranks"][0]["rank"] == slow.culprits[0]);
  CHECK(contains(answer["verdict"].get<std::string>(), "above all in MatMul"));
}

TEST_CASE("a stall on another rank in each of three steps fails the gate, and a single one passes") {
  const Scratch scratch;
  // Four ranks compute, and then wait for each other. In step N, rank N may first stall for a second.
  const auto write_job = [&](const char* name, int stalls) {
    for (int rank = 0; rank < 4; ++rank) {
      std::string table = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n";
      for (int step = 0, now = 1000; step < 10; ++step) {
        const int stall = step >= 1 && step <= stalls ? 1'000'000 : 0;
        const int late = rank == step ? stall : 0;
        table += fmt::format("{},MatMul,MatMul,AI_CORE,{},90000\n", step, now + late);
        table += fmt::format("{0},hcom_allReduce__1_{0}_1,hcom_allReduce_,HCCL,{1},{2}\n", step,
                             now + late + 90'000, 10'000 + stall - late);
        now += 100'000 + stall;
      }
      write_file(scratch / name / fmt::format("rank{}", rank) / "kernel_details.csv", table);
    }
    return scratch / name;
  };
  const Path healthy = write_job("healthy", 0);
  CHECK(run({"diff", healthy, write_job("once", 1), "--fail-above=5"}).status == 0);
  const Result result = run({"diff", healthy, write_job("thrice", 3), "--fail-above=5", "--json"});
  CHECK(result.status == 3);
  const Json answer = Json::parse(result.out);
  CHECK(answer["verdict"].get<std::string>().starts_with("The mean step time grew by 222.2%"));
  CHECK(answer["remarks"][0].get<std::string>().starts_with("AFTER has 3 stalls of 3.03 s in all."));
}

TEST_CASE("captures of different levels compare with a warning" * needs_samples()) {
  const Strings arguments{"diff", sample("captures/job-level0/rank0_ascend_pt"),
                          sample("captures/job-level1/rank0_ascend_pt"), "--gate=computing",
                          "--fail-above=5"};
  const Result result = run(arguments);
  CHECK(result.status == 0);
  CHECK(contains(result.err, "BEFORE is Level0, and AFTER is Level1"));
  CHECK(contains(result.out, "8.827 ms → 8.874 ms"));
}

TEST_CASE("a delay planted in the real log is the only change" * needs_samples()) {
  const Path original = sample("ge/real/pytorch_ns.log");
  std::string delayed;
  bool is_late = false;
  for (std::string line : lines(read_file(original))) {
    is_late = is_late || line.find("[Conv2D] [Tiling] End") != std::string::npos;
    if (is_late && line.starts_with('1')) line.replace(0, 19, std::to_string(std::stoll(line) + 200'000));
    delayed += line + '\n';
  }
  const Scratch scratch;
  const Json answer = diff({original, write_file(scratch / "delayed.log", delayed)});
  CHECK(causes(answer) == Strings{"[Conv2D] slower calls 200"});
  CHECK(answer["changes"][0]["event"] == "[Tiling]");
}

}  // namespace ada::test
