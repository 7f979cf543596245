#include <fmt/core.h>

#include "tests/e2e/html/device_recording.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

// What other formats than GE logs bring to the page.
namespace ada::test {
namespace {

// Two kernels that overlap on one stream, one of them within the other.
struct OverlappingKernels : DeviceDump {
  OverlappingKernels() {
    const TrackId stream =
        catalog->add_track({.process = "NPU", .title = "Stream 2", .on_device = true, .nests = false});
    dump.spans.add({0, 4800, kind("MatMul", "AI_CORE", Phase::compute), stream});
    dump.spans.add({1200, 2400, kind("AllReduce", "HCCL", Phase::communication), stream});
  }
};

TEST_CASE("html: kernels overlap without nesting, beside their format's notes" * needs_browser()) {
  using enum Table::Unit;
  OverlappingKernels device;
  device.dump.notes = {
      .findings = {{"bound", "MatMul is <memory> bound", 0.5}},
      .tables =
          {{"steps",
            "Steps",
            {{"name", "step", text}, {"n", "kernels", count}, {"t", "time", time}, {"s", "free", share}},
            {{"one", 1200, 1500, 0.25}, {"two", {}, 2e6, 0.5}}}},
      .charts = {
          {"Phases over steps", "step", "ms", {"7", "8"}, {{"computing", {1.5, 2}}, {"free", {0.25, 9}}}}}};
  Json page = in_browser(device.page(), R"js(
    return {
      busy: cells(".tile")[1].slice(0, 2),
      finding: texts("#findings li").at(-1),
      frames: all(".flame > *").map((frame) => [frame.firstChild.textContent, parseInt(frame.style.top) > 0, frame.style.width]),
      slices: [0.1, 0.4, 0.9].map((place) => hover(one(".lanes .plot"), place)[2]),
      table: cells("#table-steps tr"),
      chart: [...texts("#chart-0 h2"), all("#chart-0 .line").length, ...hover(one("#chart-0 .plot"), 0.9)],
    })js");
  CHECK(page["busy"] == Json::array({"Device computing", "4.8 µs"}));
  CHECK(page["finding"] == "MatMul is <memory> bound");
  CHECK(
      page["frames"] ==
      R"([["all", false, "100%"], ["MatMul · AI_CORE", true, "80%"], ["AllReduce · HCCL", true, "20%"]])"_json);
  CHECK(page["slices"] == R"(["compute 100%", "communication 100%", "compute 100%"])"_json);
  CHECK(
      page["table"] ==
      R"([["step", "kernels", "time", "free"], ["one", "1,200", "1.5 µs", "25%"], ["two", "", "2 ms", "50%"]])"_json);
  CHECK(page["chart"] == R"(["Phases over steps", 2, "step 8", "computing 2 ms", "free 9 ms"])"_json);
}

TEST_CASE("html: a slow step is pointed out under its own number" * needs_browser()) {
  OverlappingKernels device;
  Chart chart{"Steps", "step", "ms", {}, {{"tail"}, {"total"}}};
  for (int step = 1; step <= 900; ++step) {
    chart.labels.push_back(std::to_string(step));
    chart.lines[0].values.push_back(step == 500 ? 25 : 5);
    chart.lines[1].values.push_back(step == 500 ? 30 : 10);
  }
  device.dump.notes.charts = {chart};
  Json page = in_browser(device.page(), R"js(
    await tabTo("#chart-0 .plot");
    return [texts(".slowest"), tipLines(), hover(one("#chart-0 .plot"), 499.5 / 900)[0], await layoutFaults([400])])js");
  CHECK(page[0] == R"(["The slowest is step 500: 30 ms, 3 times the median."])"_json);
  CHECK(page[1] == R"(["step 500", "tail 25 ms", "total 30 ms"])"_json);
  CHECK(page[2] == "step 500");
  CHECK(page[3] == Json::array());
}

TEST_CASE("html: outsized notes are cut short" * needs_browser()) {
  Table table{"long", "Long", {{"name", "name", Table::Unit::text}}};
  table.rows.resize(3000, {std::string(500, '<')});
  OverlappingKernels device;
  device.dump.notes = {.findings = std::vector(1000, Finding{"long", std::string(2000, 'x'), 0}),
                       .tables = {table, table}};

  const Path file = device.page();
  CHECK(read_file(file).size() < 1'000'000);
  const Json remarks = in_browser(file, R"js(return texts(".folded").join(" "))js");
  for (const char* remark : {" findings fit", "of 3,000 rows"})
    CHECK(contains(remarks.get<std::string>(), remark));
}

}  // namespace
}  // namespace ada::test
