// Random captures under every kind of filter, against a naive booking of each microsecond.
#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <tuple>

#include "core/text/text.hpp"
#include "tests/e2e/breakdown/made_run.hpp"
#include "tests/e2e/capture/made_capture.hpp"

namespace ada::test {
namespace {

constexpr int made_steps = 5;

// Steps of overlapping kernels, runs that can be fused, collectives, syncs, and now and then a stall.
void fill_at_random(MadeRun& made, std::mt19937& random, int kernels_a_step) {
  const auto below = [&random](int end) { return static_cast<int>(random() % static_cast<unsigned>(end)); };
  const Strings types{"MatMulV2", "FlashAttentionScore",  "Cast",    "Add",
                      "Mul",      "MoeDistributeCombine", "Unheard", "hcom_allReduce_"};
  int now = 100;
  for (int step = 1; step <= made_steps; ++step) {
    const int began = now - 20;
    made.host_span("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", began, 15);
    for (int i = 0; i < kernels_a_step; ++i) {
      if (below(6) == 0) {
        for (const char* type : {"Cast", "Pows", "ReduceMean", "Add", "Rsqrt", "Mul"})
          made.add({type, (now += 7), 5, step});
      }
      const std::string& type = types[static_cast<std::size_t>(below(static_cast<int>(types.size())))];
      now += 6 + (below(3) == 0 ? below(90) : 0) +
             (below(40 * kernels_a_step / 10) == 0 ? 40 * kernels_a_step * (1 + below(9)) : 0);
      made.add({type, now, 1 + below(60), step, 2 + (i % 16), "", now - below(12)});
      if (below(5) == 0) made.host_span("aten::item", now + 1, 4);
    }
    made.host_span(fmt::format("ProfilerStep#{}", step), began, now + 10 - began);
    now += 40 + below(1500);
  }
}

using PartTimes = std::map<std::string, std::int64_t>;

// By part and, for computing, by type too. The window is in the tasks' own times.
PartTimes booked_naively(const std::vector<MadeRun::Task>& tasks, int from, int to) {
  const auto order = [](const MadeRun::Task& task) {
    int rank = task.type == "MatMulV2" || task.type == "FlashAttentionScore" ? 0 : 1;
    if (task.type == "MoeDistributeCombine") rank = 2;
    return std::tuple(task.communicates() ? 3 : rank, task.start, -task.duration);
  };
  std::vector<const MadeRun::Task*> holders(static_cast<std::size_t>(std::max(0, to - from)));
  for (const MadeRun::Task& task : tasks) {
    for (int time = std::max(from, task.start); time < std::min(to, task.start + task.duration); ++time) {
      const MadeRun::Task*& holder = holders[static_cast<std::size_t>(time - from)];
      if (holder == nullptr || order(task) < order(*holder)) holder = &task;
    }
  }
  PartTimes times;
  for (const MadeRun::Task* holder : holders) {
    if (holder == nullptr) times["free"] += 1000;
    if (holder != nullptr)
      times[holder->communicates() ? "communication" : "computing " + holder->type] += 1000;
  }
  return times;
}

std::int64_t nanos_in(const Json& micros) { return std::llround(micros.get<double>() * 1000); }

std::string without_breaks(const std::string& text) {
  std::string joined;
  for (const char letter : text) {
    if (letter != ' ' && letter != '\n') joined += letter;
  }
  return joined;
}

void check_outputs_agree(const Path& capture, const Strings& filter, const CaptureRun& run) {
  const Json& rows = run.json["tables"]["breakdown"];
  const Strings times = column(read_csv(run.out / "breakdown.csv"), "time(us)");
  const Strings stored = lines(
      run_command({"sqlite3", run.out / "kernel_details_profile_0.sqlite", "SELECT time_us FROM breakdown"})
          .out);
  REQUIRE(times.size() == rows.size());
  REQUIRE(stored.size() == rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    CHECK(nanos_in(std::stod(times[i])) == nanos_in(rows[i]["time_us"]));
    CHECK(nanos_in(std::stod(stored[i])) == nanos_in(rows[i]["time_us"]));
  }
  if (std::ranges::count(filter, "host") > 0) return;

  const Scratch out;
  Strings flags = filter;
  flags.insert(flags.end(), {capture, "-o", out.path()});
  const std::string text = test::run(flags).out;
  CHECK(lines(text).size() <= 40);
  CHECK(contains(without_breaks(text), without_breaks(run.json["verdict"]["text"])));
  const Json shown =
      run.json["verdict"]["model"].empty() ? run.json["verdict"] : run.json["verdict"]["model"][0];
  for (const Json& line : shown["lines"]) {
    if (line["is_detail"] == false)
      CHECK(contains(without_breaks(text), without_breaks(line["text"].get<std::string>() +
                                                          duration_text(nanos_in(line["time_us"])))));
  }
  const std::string page = read_file(run.out / "kernel_details_report_0.html");
  constexpr std::string_view opening = R"(id="data">)";
  const std::size_t start = page.find(opening) + opening.size();
  const std::string data = Json::parse(page.substr(start, page.find("</script>", start) - start)).dump();
  const std::string headline = run.json["verdict"]["text"];
  CHECK(contains(data, headline.substr(0, headline.find(". "))));
}

void check_breakdown(const MadeRun& made, const Path& capture, const Strings& filter, int from, int to) {
  CAPTURE(filter);
  Strings flags = filter;
  flags.insert(flags.end(), {"--top", "100000", "--reporter=basic,sqlite,html"});
  const CaptureRun run(capture, flags);
  REQUIRE(run.result.err.empty());

  PartTimes parts;
  PartTimes claimed;
  for (const Json& row : run.json["tables"]["breakdown"]) {
    const std::string part = row["part"];
    parts[part == "computing" ? "computing " + row["name"].get<std::string>() : part] +=
        nanos_in(row["time_us"]);
    if (!row["finding"].is_null()) claimed[row["finding"]] += nanos_in(row["time_us"]);
  }
  CHECK(Json(parts) == Json(booked_naively(made.tasks, from, to)));

  PartTimes costs;
  double latest_saving = 1e18;
  for (const Json& finding : run.json["ranking"]["findings"]) {
    const double saving = finding["saving_us"].is_null() ? -1 : finding["saving_us"].get<double>();
    CHECK(saving <= std::exchange(latest_saving, saving));
    if (finding["cost_us"].is_null()) continue;
    CHECK(saving <= finding["cost_us"]);
    CHECK(costs.emplace(finding["kind"], nanos_in(finding["cost_us"])).second);
  }
  CHECK(Json(costs) == Json(claimed));
  for (const Json& iteration : run.json["tables"].value("iterations", Json::array())) {
    CHECK(nanos_in(iteration["duration_us"]) == nanos_in(iteration["computing_us"]) +
                                                    nanos_in(iteration["communication_us"]) +
                                                    nanos_in(iteration["free_us"]));
  }
  check_outputs_agree(capture, filter, run);
}

TEST_CASE("rows add up to the window, no time is claimed twice, and all outputs agree") {
  for (unsigned seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    MadeRun made;
    fill_at_random(made, random, 30);
    const Path capture = made.write(true);
    const auto start_of = [&](int step) {
      return std::ranges::find(made.tasks, step, &MadeRun::Task::step)->start;
    };
    const int first = start_of(1);
    int last = 0;
    for (const MadeRun::Task& task : made.tasks) last = std::max(last, task.start + task.duration);

    for (const Strings& filter : Rows{{},
                                      {"--no-timeline"},
                                      {"--op", "Cast"},
                                      {"--event", "HCCL"},
                                      {"--min-duration", "20us"},
                                      {"--side", "host"}})
      check_breakdown(made, capture, filter, first, last);
    check_breakdown(made, capture, {"--step", "2"}, start_of(2), start_of(3));
    check_breakdown(made, capture, {"--step", "3-5", "--no-timeline"}, start_of(3), last);
    const int from = static_cast<int>(random() % 2000);
    const int to = from + 1 + static_cast<int>(random() % 4000);
    check_breakdown(made, capture, {"--from", fmt::format("{}us", from), "--to", fmt::format("{}us", to)},
                    first + from, std::min(last, first + to));
  }
}

TEST_CASE("a capture of many stretches is booked alike on any number of threads and in any budget") {
  std::mt19937 random(7);
  MadeRun made;
  fill_at_random(made, random, 2500);
  const Path capture = made.write(false);
  int last = 0;
  for (const MadeRun::Task& task : made.tasks) last = std::max(last, task.start + task.duration);
  check_breakdown(made, capture, {}, made.tasks.front().start, last);
  const CaptureRun one(capture, {"-j", "1"});
  const CaptureRun many(capture, {"-j", "8", "--memory", "1M"});
  for (const char* file : {"breakdown.csv", "iterations.csv"}) CHECK(one.rows(file) == many.rows(file));
  CHECK(one.said() == many.said());
}

}  // namespace
}  // namespace ada::test
