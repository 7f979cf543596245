#include <fmt/core.h>

#include "tests/e2e/capture/made_capture.hpp"
#include "tests/support/kernel_table.hpp"

namespace ada::test {
namespace {

std::string trace_with(std::string_view original, std::string_view damaged) {
  std::string text = made_trace();
  return text.replace(text.find(original), original.size(), damaged);
}

TEST_CASE("a timeline gives the same in any form, order and block size") {
  Json reversed = made_events();
  std::ranges::reverse(reversed);
  const Json object{{"a", {{{"traceEvents", 1}}, {{"b", "]"}}}},
                    {"traceEvents", made_events()},
                    {"z", {{{"ph", "X"}}, {{"ph", "X"}}}}};
  const std::string decoys =
      trace_with(R"("args": {})", R"("args": {"a": "}, {\"", "b": [{"c": 1}, {"d": 2}], "e": NaN})");
  for (const std::string& text : {made_trace(), reversed.dump(), "\xEF\xBB\xBF" + made_events().dump(2),
                                  object.dump(), decoys, trace_with("Conv2D3", "Conv2D\xE4")}) {
    for (const char* block : {"1", "300", "262144"}) {
      const CaptureRun made =
          CaptureRun::on_trace(text, {"--block-size", block, "--memory=2K", "--run-length=3", "--strict"});
      REQUIRE(made.result.status == 0);
      CHECK(made.rows("free_time.csv") == made_free_time());
    }
  }
  CHECK(CaptureRun::on_trace(made_trace()).rows("step_trace_time.csv") ==
        CaptureRun(made_capture()).rows("step_trace_time.csv"));
}

TEST_CASE("a timeline may be piped, compressed under any name, or sliced") {
  const Scratch folder;
  const std::string compressed = run_command({"gzip"}, {.input = made_trace()}).out;
  CHECK(CaptureRun("-", {}, made_trace()).rows("free_time.csv") == made_free_time());
  CHECK(CaptureRun("-", {}, compressed).rows("free_time.csv") == made_free_time());
  CHECK(CaptureRun(write_file(folder / "kept", compressed)).rows("free_time.csv") == made_free_time());
  CHECK(CaptureRun("-", {}, "{\"loss\": 1}\n" + read_file(fixture("sn0.log"))).json["format"] == "ge");

  std::array<Json, 2> slices;
  for (std::size_t i = 0; const Json& event : made_events()) {
    slices[i % 2].push_back(event);
    if (event["ph"] == "M") slices[(i + 1) % 2].push_back(event);
    ++i;
  }
  const Path output = folder / "PROF_1/mindstudio_profiler_output";
  write_file(output / "msprof_slice_0_20260101000000.json", slices[0].dump());
  CHECK(CaptureRun(write_file(output / "msprof_slice_1_20260101000001.json", slices[1].dump()))
            .rows("free_time.csv") == made_free_time());
  CHECK(CaptureRun(folder / "PROF_1").rows("free_time.csv") == made_free_time());
}

TEST_CASE("a timeline that is cut, unclosed or damaged gives all that is whole, and counts the rest") {
  const std::string whole = made_trace();
  const std::string open = whole.substr(0, whole.rfind(']'));
  const std::string counter = R"("name": "AI Core Freq")";
  const Json unclosed{{"unclosed_timeline", 1}};
  const Json damaged{{"damaged_events", 1}};
  const std::vector<std::pair<std::string, Json>> cases{
      {open, unclosed},
      {open + ",]", unclosed},
      {whole.substr(0, whole.find(R"({"ph": "M")") + 12), {{"damaged_events", 1}, {"unclosed_timeline", 1}}},
      {trace_with(counter, R"("name": "AI Core Freq)"), damaged},
      {trace_with(R"(1800}})", "1800}"), damaged},
      {trace_with(R"({"ph": "C")", std::string(50, '\0')), damaged},
      {trace_with(counter, R"("a": )" + std::string(100, '[') + std::string(100, ']')), damaged},
      {trace_with(counter, fmt::format(R"("a": "{}")", std::string(1100 << 10, 'x'))), damaged},
      {trace_with(R"({"ph": "C")", R"({"ph": "X", "dur": -1)"), damaged}};
  for (const auto& item : cases) {
    for (const char* block : {"700", "262144"}) {
      if (item.first.size() > mebibyte && std::string_view(block) == "700") continue;
      const CaptureRun made = CaptureRun::on_trace(item.first, {"--block-size", block});
      CHECK(made.json["problems"] == item.second);
      CHECK(made.rows("free_time.csv") == made_free_time());
    }
  }
}

TEST_CASE("what is no capture gets a message that names the cause") {
  const Scratch folder;
  write_file(folder / "rank0_ascend_pt/PROF_1/host/data/a", "raw");
  write_file(folder / "tables/prices.csv", "a,b\n1,2\n");
  for (const auto& item : std::vector<std::pair<Path, std::string>>{
           {write_file(folder / "settings.json", R"({"a": [1]})"), "no array of trace events"},
           {write_file(folder / "chrome.json",
                       R"([{"ph": "X", "name": "a", "pid": "x", "ts": 1, "dur": 1}])"),
            "not an Ascend profiler's"},
           {write_file(folder / "trace_view.json", ""), "empty"},
           {write_file(folder / "notes.db", "no database at all, but long enough"), "no SQLite database"},
           {folder / "rank0_ascend_pt", "msprof --export=on"},
           {folder / "tables", "kernel_details.csv"},
           {folder / "tables/prices.csv", "kernel table"}}) {
    const CaptureRun made(item.first);
    CHECK(made.result.status == 1);
    CHECK(contains(made.result.err, item.second));
    CHECK_FALSE(contains(made.result.err, "GE_PROFILING"));
    CHECK(list_files(made.out.path()).empty());
  }
}

TEST_CASE("a bad timeline does not cost the answers of the kernel table beside it") {
  const Scratch folder;
  write_file(folder / "kernel_details.csv", details_columns() + '\n' + add_row("1", "2"));
  write_file(folder / "trace_view.json", "");
  const CaptureRun made(folder.path());
  CHECK(made.json["spans"] == 1);
  CHECK(made.json["problems"] == Json{{"unusable_file", 1}});
  CHECK(contains(made.result.err, "trace_view.json is left out: the timeline is an empty file"));
}

TEST_CASE("a long timeline stays within the budget, and gives the same bytes on any threads" *
          needs_native_run()) {
  constexpr std::int64_t repeats = 6000;
  const Scratch folder;
  std::string text = "[";
  for (const Json& event : made_events()) {
    if (event["ph"] == "M") {
      text += event.dump() + ", ";
      continue;
    }
    Json rest = event;
    for (const char* key : {"ts", "id"}) rest.erase(key);
    const std::int64_t correlation = event.contains("args") ? event["args"].value("correlation_id", -1) : -1;
    if (correlation >= 0) rest.erase("args");
    const std::string tail = rest.dump().substr(1);
    const std::int64_t start = std::stoll(event["ts"].get<std::string>());
    const std::int64_t id = std::stoll(event.value("id", "0"));
    for (std::int64_t i = 0; i < repeats; ++i) {
      text += fmt::format(R"({{"ts": {}, "id": {}, )", start + (i * 20'000), id + (i * 100));
      if (correlation >= 0)
        text += fmt::format(R"("args": {{"correlation_id": {}}}, )", correlation + (i * 100));
      text.append(tail).append(", ");
    }
  }
  text.replace(text.size() - 2, 2, "]");
  const Path trace = write_file(folder / "trace_view.json", text);
  const CaptureRun many(trace, {"-j16"});
  CHECK(many.result.peak_rss < 64 * mebibyte);
  CHECK(contains(many.rows("free_time.csv").at(0),
                 fmt::format("train.py(41): train,{}", 3000 * ((2 * repeats) - 1))));
  CHECK(read_files(many.out.path()) == read_files(CaptureRun(trace, {"-j1", "--memory=1M"}).out.path()));
}

TEST_CASE("kernel tables as real exporters write them") {
  const auto made = [](const char* name) { return CaptureRun(fixture("kernel-faults") / name).json; };
  const Json twin = made("aiv-twin")["tables"];
  CHECK(twin["op_types"].size() == 2);
  CHECK(twin["op_types"][1]["total_us"] == 100);
  CHECK(made("communication-only")["tables"]["op_types"][0]["total_us"] == 220);
  const Json counters = made("impossible-counters");
  CHECK(counters["problems"] == Json{{"impossible_counters", 1}});
  CHECK(counters["tables"]["op_types"][0]["pipe"] == "aic_mac");
  CHECK(counters["tables"]["op_types"][0]["pipe_ratio"].get<double>() == doctest::Approx(0.9));
  for (const char* name : {"layout-2023", "renamed"})
    CHECK(made(name)["tables"]["op_types"][0]["total_us"] == 40);
  const Json streams = made("two-streams");
  CHECK(streams["ranking"]["busy_us"] == 200);
  CHECK(streams["ranking"]["device_busy_us"] == 100);
  CHECK(streams["verdict"]["lines"][0]["time_us"] == 100);
}

TEST_CASE("an empty export folder hides nothing, and a compressed table is known under any name") {
  const Scratch folder;
  const std::string table = summary_columns() + '\n' + add_row("1", "2");
  std::filesystem::create_directories(folder / "a_ascend_pt/ASCEND_PROFILER_OUTPUT");
  write_file(folder / "a_ascend_pt/profiler_info_3.json", "{}");
  write_file(folder / "a_ascend_pt/PROF_1/mindstudio_profiler_output/op_summary_1.csv", table);
  CHECK(CaptureRun(folder / "a_ascend_pt").json["rank"] == 3);
  CHECK(CaptureRun(write_file(folder / "kept.bin", run_command({"zstd"}, {.input = table}).out))
            .json["format"] == "kernels");
}

TEST_CASE("a kernel's first call is a warm-up only among like calls at the program's start") {
  const auto warm_up = [](int step, const char* core, const char* later_shape) {
    std::string table =
        "Step Id," + details_columns() +
        ",Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats\n";
    for (int i = 0; i < 3; ++i)
      table += fmt::format("{},a,Add,{},{},{},0,1,{},,,,,\n", step, core, 1 + (i * 1000), i == 0 ? 900 : 10,
                           i == 0 ? "8" : later_shape);
    const Scratch folder;
    return !CaptureRun(write_file(folder / "kernel_details.csv", table)).finding("warm_up").empty();
  };
  CHECK(warm_up(0, "AI_CORE", "8"));
  CHECK_FALSE(warm_up(50, "AI_CORE", "8"));
  CHECK_FALSE(warm_up(0, "AI_CORE", "2"));
  CHECK_FALSE(warm_up(0, "HCCL", "8"));
}

}  // namespace
}  // namespace ada::test
