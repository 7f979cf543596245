#include <fmt/core.h>

#include <string>

#include "tests/e2e/html/made_capture.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

// The sections of the page that need a timeline, from a made model of a capture.
namespace ada::test {
namespace {

TEST_CASE("capture page: steps, the timeline and memory" * needs_browser()) {
  MadeCapture capture;
  Json page = in_browser(page_of_three_steps(capture), R"js(
    return {
      titles: texts("h2"),
      steps: [...texts(".median-iteration, .slowest-iteration"), hover(all("#iterations .bar-row")[1])],
      legend: texts("#timeline .legend > *").filter((text) => text.startsWith("idle")),
      memory: [texts("#memory .note")[0], hover(one("#memory .plot"), 0.701)],
      lanes: texts(".strip .lane-name"),
      view: texts(".view")[0],
      faults: [...await accessibilityFaults(), ...await layoutFaults()],
    })js");
  for (const char* title : {"Where the time goes", "Steps", "Timeline", "Memory over time"})
    CHECK(contains(page["titles"].dump(), title));
  CHECK(page["steps"] == R"js(["The median is step 3: 700 µs. Show it in the timeline",
      "The slowest is step 2: 1.1 ms. Show it in the timeline",
      ["step 2", "computing 200 µs (18%)", "communication, not overlapped 300 µs (27%)", "idle 600 µs (55%)"]])js"_json);
  CHECK(page["legend"] == Json::array({"idle: not yet issued", "idle: launched"}));
  CHECK(contains(page["memory"][0].get<std::string>(), "The peak is 3 MiB allocated, at 1 ms."));
  CHECK(page["memory"][1] == R"(["at most, from 1.75 ms", "allocated 2 MiB", "reserved 8 MiB"])"_json);
  CHECK(page["lanes"] == R"(["Thread 77", "NPU 0 idle", "Stream 2"])"_json);
  CHECK(page["view"] == "0 to 2.5 ms.");
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("capture page: a chosen gap shows its cause, line and launch" * needs_browser()) {
  MadeCapture capture;
  Json page = in_browser(page_of_three_steps(capture), R"js(
    const view = () => texts(".view")[0];
    const line = () => texts(".facts dd")[3];
    const [host, gaps, stream] = all(".strip canvas");
    const seen = { first: texts(".facts dd"), arrows: all(".strip .launch").length };
    await clickAt(gaps, 0.8);
    seen.clicked = line();
    await pointAt(stream, 0.58);
    seen.pointed = tipLines();
    const colour = (across) => [...stream.getContext("2d").getImageData(across * stream.width, 1, 1, 1).data];
    seen.painted = [colour(0.58), colour(0.44)];
    await clickAt(all("#iterations .bar-row")[1]);
    seen.fromStep = view();
    await tabTo(".strip");
    seen.entered = tipLines()[1];
    await press("ArrowUp");
    seen.above = tipLines()[0];
    await press("ArrowDown", "ArrowRight", "Enter");
    seen.byKeys = [line(), view()];
    await press("-");
    seen.zoomedOut = view();
    await pointAt(host, 0.1);
    await useMouse("down");
    await pointAt(host, 0.6);
    await useMouse("up");
    seen.dragged = Math.round(parseFloat(view()) * 10);
    return seen)js");
  CHECK(page["first"] == R"js(["NPU 0 was idle for 600 µs, from 800 µs",
      "550 µs not yet issued: the program had not asked for the task yet50 µs launched: the task was on its way, or behind a copy or an event",
      "aten::item, for 550 µs of the gap", "main.py(2): <train>", "MatMul", "aten::mm", "Thread 77, at 1.35 ms"])js"_json);
  CHECK(page["arrows"] == 1);
  CHECK(page["clicked"] == "main.py(3): <train>");
  CHECK(page["pointed"] == R"(["MatMul", "100 µs from 1.4 ms", "compute", "Stream 2"])"_json);
  CHECK(page["painted"] == "[[47, 143, 173, 255], [0, 0, 0, 0]]"_json);
  CHECK(page["fromStep"] == "700 µs to 1.8 ms.");
  CHECK(page["entered"] == "600 µs from 800 µs");
  CHECK(page["above"] == "aten::item");
  CHECK(page["byKeys"] == R"js(["main.py(3): <train>", "1.85 ms to 2.15 ms."])js"_json);
  CHECK(page["zoomedOut"] == "1.7 ms to 2.3 ms.");
  CHECK(page["dragged"] == 14);
}

TEST_CASE("capture page: a long capture fits, keeps its slow step whole, and says what it lacks" *
          needs_browser()) {
  MadeCapture capture;
  Nanos start = 0;
  for (int step = 1; step <= 3000; ++step) {
    // Names that take much room, and are all different.
    for (Nanos i = 0; i < 15; ++i)
      capture.call(fmt::format("{}{}", (step * Nanos{15}) + i, std::string(45, '<')),
                   start + (i * microsecond) + 1, start + (i * microsecond) + 500);
    start = capture.add_step(start, step == 1700 ? 3000 * microsecond : 200 * microsecond);
  }
  const Path file = capture.summarised_page();
  CHECK(read_file(file).size() < 5'000'000);
  Json page = in_browser(file, R"js(
    const seen = { slowest: texts(".slowest-iteration")[0], folded: texts(".folded").join(" "), first: texts(".view")[0] };
    withText("#timeline button", "Show all").click();
    withText("#timeline button", "Zoom in").click();
    withText("#timeline button", "Zoom in").click();
    seen.quarter = texts(".view")[0];
    await tabTo("#iterations .plot");
    seen.step = tipLines().slice(0, 2);
    await press("Enter");
    seen.view = texts(".view")[0];
    return seen)js");
  CHECK(contains(page["slowest"].get<std::string>(), "step 1700: 3.5 ms."));
  CHECK(page["step"] == R"js(["step 1700: 3.5 ms", "computing 200 µs (5.7%)"])js"_json);
  CHECK(page["view"] == "1.1893 s to 1.1928 s.");
  CHECK(contains(page["first"].get<std::string>(), "1.18865 s to 1.19315 s."));
  CHECK(contains(
      page["quarter"].get<std::string>(),
      "Spans of 499 ns or less may be missing here; for more, run with --from 788550us --to 1314250us."));
  for (const char* remark :
       {"longest of 3 in a row, of 3,000", " of 63,000 spans", " longest gaps can be chosen"})
    CHECK(contains(page["folded"].get<std::string>(), remark));
}

TEST_CASE("capture page: a rank with only the profiler's totals has its breakdown" * needs_browser()) {
  const Scratch scratch;
  const Path output = scratch / "rank1_ascend_pt/ASCEND_PROFILER_OUTPUT";
  write_file(output / "communication.json", "{}");
  write_file(output / "step_trace_time.csv",
             "Step,Computing,Communication(Not Overlapped),Overlapped,Free\n1,950.0,50.0,0,0\n");
  REQUIRE(run({"--reporter=html", scratch / "rank1_ascend_pt", "-o", scratch / "out"}).status == 0);
  const Json page = in_browser(
      scratch / "out/communication_report_0.html",
      R"js(return [texts("#headline")[0], all("#empty").length, cells("#breakdown .bar-row")[0]])js");
  CHECK(contains(page[0].get<std::string>(), "takes 1 ms"));
  CHECK(page[2] == Json::array({"Computing", "950 µs", "95%", ""}));
  CHECK(page[1] == 0);
}

TEST_CASE("capture page: a real capture's chart leads from a source line to the timeline" *
          doctest::skip(needs_samples().data || needs_browser().data)) {
  const Scratch scratch;
  REQUIRE(
      run({"--reporter=html", sample("captures/job-level1/rank0_ascend_pt"), "-o", scratch.path()}).status ==
      0);
  Json page = in_browser(scratch / "kernel_details_report_0.html", R"js(
    withText("#breakdown button", "waiting for the host").click();
    const line = withText("#breakdown .bar-row", "alexnet.py(51)");
    line.click();
    return [line.children[1].textContent, texts(".facts dd strong"),
            texts(".strip .lane-name").filter((name) => /idle|free|overlap/i.test(name))])js");
  CHECK(page == R"js(["6.695 ms", ["alexnet.py(51): forward"], ["NPU 0 idle"]])js"_json);
}

}  // namespace
}  // namespace ada::test
