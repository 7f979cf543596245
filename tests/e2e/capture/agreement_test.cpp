#include <fmt/core.h>

#include <random>

#include "tests/e2e/capture/made_capture.hpp"

// Seeded captures under seeded filters: the shares add up to their whole, and every form of output agrees.
namespace ada::test {
namespace {

class RandomCapture {
 public:
  explicit RandomCapture(unsigned seed) : random_(seed) {
    for (const auto& [pid, name] :
         std::map<int, std::string>{{1, "Python"}, {2, "CANN"}, {3, "Ascend Hardware"}, {4, "HCCL"}})
      events.push_back({{"ph", "M"}, {"name", "process_name"}, {"pid", pid}, {"args", {{"name", name}}}});
    events.push_back({{"ph", "M"},
                      {"name", "thread_name"},
                      {"pid", 4},
                      {"tid", 0},
                      {"args", {{"name", "Group 0 Communication"}}}});
    for (int step = 1; step <= steps; ++step) {
      const int start = host_;
      for (int op = between(2, 8); op > 0; --op) add_op(step);
      host_ = std::max(host_, device_) + between(1, 200);
      add_span(1, 1, fmt::format("ProfilerStep#{}", step), start, host_, Json::object());
    }
  }

  int between(int least, int most) {
    return least + static_cast<int>(random_() % static_cast<unsigned>(most - least + 1));
  }
  void shuffle() { std::shuffle(events.begin(), events.end(), random_); }
  [[nodiscard]] int length() const { return host_; }

  static constexpr int steps = 3;
  std::vector<Json> events;
  std::string table = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n";

 private:
  void add_span(int pid, int tid, const std::string& name, int from, int to, const Json& args) {
    events.push_back({{"ph", "X"},
                      {"name", name},
                      {"pid", pid},
                      {"tid", tid},
                      {"ts", from},
                      {"dur", to - from},
                      {"args", args}});
    if (pid == 1) events.back()["cat"] = "cpu_op";
  }

  void add_op(int step) {
    const int begin = host_ + between(0, 300);
    const int launch = begin + between(1, 100);
    host_ = launch + between(3, 20);
    const int line = between(1, 4);
    add_span(1, 1, fmt::format("aten::op{}", line), begin, host_,
             {{"Call stack", fmt::format("/job/a.py({}): f", line)}});
    const int id = static_cast<int>(events.size());
    if (between(0, 9) > 0) add_span(2, 1, "Node@launch", launch, launch + 2, {{"connection_id", id}});
    add_span(2, 1, "Runtime@KernelLaunch", launch, launch + 2, Json::object());

    // Some tasks start before the one before has ended.
    const int start = std::max(launch + between(1, 30), device_ - between(0, 1) * between(0, 80));
    const int end = start + between(1, 400);
    device_ = std::max(device_, end);
    if (between(0, 3) == 0) {
      const std::string name = fmt::format("hcom_allReduce__1_{}_1", id);
      add_span(4, 0, name, start, end, {{"connection_id", id}, {"count", 8}, {"data_type", "FP32"}});
      table += fmt::format("{},{},hcom_allReduce_,HCCL,{},{}\n", step, name, start, end - start);
    } else {
      add_span(3, between(1, 2), "Add", start, end, {{"connection_id", id}, {"Task Type", "AI_CORE"}});
      table += fmt::format("{},Add,Add,AI_CORE,{},{}\n", step, start, end - start);
    }
  }

  std::mt19937 random_;
  int host_ = 1000;
  int device_ = 0;
};

Strings random_filter(RandomCapture& capture, unsigned kind) {
  Strings flags;
  const int from = capture.between(0, capture.length() / 2);
  if (kind % 2 == 1) flags.push_back(fmt::format("--from={}us", from));
  if (kind / 2 % 2 == 1)
    flags.push_back(fmt::format("--to={}us", from + capture.between(1, capture.length() / 2)));
  if (const int first = capture.between(1, RandomCapture::steps); kind / 4 % 2 == 1)
    flags.push_back(fmt::format("--step={}-{}", first, capture.between(first, RandomCapture::steps)));
  return flags;
}

double sum_of_column(const Path& file, const std::string& name) {
  double sum = 0;
  for (const std::string& cell : column(read_csv(file), name)) sum += std::stod(cell);
  return sum;
}

double time_of_line(const Json& verdict, std::string_view start) {
  for (const Json& line : verdict.value("lines", Json::array())) {
    if (line["text"].get<std::string>().starts_with(start)) return line["time_us"];
  }
  return 0;
}

TEST_CASE("under every filter, the shares add up to their whole and all outputs agree") {
  for (unsigned seed = 0; seed < 48; ++seed) {
    RandomCapture capture(seed);
    const Scratch folder;
    write_file(folder / "ASCEND_PROFILER_OUTPUT/trace_view.json", Json(capture.events).dump());
    if (seed / 8 % 2 == 1) write_file(folder / "ASCEND_PROFILER_OUTPUT/kernel_details.csv", capture.table);
    Strings flags = random_filter(capture, seed);
    CAPTURE(seed);
    CAPTURE(flags);
    flags.insert(flags.end(), {"--top=1000", "--strict"});
    const CaptureRun run(folder.path(), flags);
    REQUIRE(run.result.status == 0);

    const Path steps = run.out / "step_trace_time.csv";
    const double free = sum_of_column(steps, "Free");
    const double computing = sum_of_column(steps, "Computing");
    const double exposed = sum_of_column(steps, "Communication(Not Overlapped)");
    CHECK(free + computing + exposed == sum_of_column(steps, "Stage"));
    CHECK(sum_of_column(run.out / "free_time.csv", "free(us)") == free);
    CHECK(sum_of_column(run.out / "device_time.csv", "total(us)") >= computing);
    CHECK(time_of_line(run.json["verdict"], "Idle") == free);
    CHECK(time_of_line(run.json["verdict"], "Computing") == computing);
    CHECK(time_of_line(run.json["verdict"], "Communication") == exposed);
    CHECK(run.json["ranking"]["device_free_us"] == free);
    if (free > 0) CHECK(sum_of_column(run.out / "breakdown.csv", "time(us)") == free + computing + exposed);

    const Json tables = run.json.value("tables", Json::object());
    const auto sum_of_key = [&](const char* table) {
      double sum = 0;
      for (const Json& row : tables.value(table, Json::array())) sum += row["free_us"].get<double>();
      return sum;
    };
    CHECK(sum_of_key("free_time") == free);
    CHECK(sum_of_key("steps") == free);
    CHECK(sum_of_key("free_by_source") <= free);
  }
}

TEST_CASE("the order of a timeline's events changes no report") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    RandomCapture capture(seed);
    const CaptureRun ordered = CaptureRun::on_trace(Json(capture.events).dump());
    capture.shuffle();
    const CaptureRun shuffled = CaptureRun::on_trace(Json(capture.events).dump());
    CHECK(read_files(ordered.out.path()) == read_files(shuffled.out.path()));
    CHECK(ordered.said() == shuffled.said());
  }
}

}  // namespace
}  // namespace ada::test
