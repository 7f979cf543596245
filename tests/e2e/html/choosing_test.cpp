#include <fmt/core.h>

#include <string>

#include "tests/e2e/html/log_page.hpp"
#include "tests/e2e/html/made_capture.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

// What a reader chooses on a page, the rest of the page must follow.
namespace ada::test {
namespace {

TEST_CASE("choosing: the timeline's card tells of the step or memory that was chosen" * needs_browser()) {
  MadeCapture capture;
  Json page = in_browser(page_of_three_steps(capture), R"js(
    const card = () => [...texts(".facts dd").slice(0, 1), ...texts(".gap-place"), all(".strip .launch").length];
    const seen = {};
    all("#iterations .bar-row")[2].click();
    seen.step = card();
    withText(".gap button", "Longer").click();
    seen.longer = card();
    await clickAt(one("#memory .plot"), 0.5);
    seen.memory = [texts(".facts dt"), texts(".facts dd > *").slice(1), withText(".gap button", "Zoom").disabled];
    withText(".gap button", "Shorter").click();
    seen.back = card();
    return seen)js");
  CHECK(page["step"] ==
        R"(["NPU 0 was idle for 200 µs, from 1.9 ms", "gap 1 of 1 by length in step 3", 1])"_json);
  CHECK(page["longer"] == page["step"]);
  CHECK(page["memory"] == R"([["Memory"], ["allocated 3 MiB", "reserved 4 MiB"], true])"_json);
  CHECK(page["back"] == R"(["NPU 0 was idle for 600 µs, from 800 µs", "gap 1 of 3 by length", 1])"_json);
}

TEST_CASE("choosing: showing all steps releases the card, and a source line leads to the timeline" *
          needs_browser()) {
  const Scratch scratch;
  REQUIRE(run({"--reporter=html", source_file("fixtures/train_ascend_pt"), "-o", scratch.path()}).status ==
          0);
  Json page = in_browser(scratch / "kernel_details_report_0.html", R"js(
    const card = () => [texts(".gap-place")[0].replace(/of \d+ /, ""), texts(".facts dd")[0]];
    const seen = { before: card() };
    all("#iterations .bar-row")[1].click();
    seen.step = card()[0];
    withText("#iterations button", "Show all steps").click();
    seen.after = card();
    withText("#breakdown button", "waiting for the host").click();
    withText("#breakdown button", "model.py(17)").click();
    seen.line = [texts(".facts dt"), texts(".facts dd")[0]];
    return seen)js");
  CHECK(page["step"] == "gap 1 by length in step 2");
  CHECK(page["line"] == R"js([["Idle at", "Example"], "model.py(17): forward"])js"_json);
  CHECK(page["after"] == page["before"]);
}

TEST_CASE("choosing: a queued gap has the source line of the op that was queued" * needs_browser()) {
  MadeCapture capture;
  add_three_steps(capture);
  Gap& gap = capture.work->longest_gaps[1];
  gap.largest_part = {"0", FreeCause::queued, "aclopCompileAndExecute", "", 550 * microsecond};
  gap.launch_source = "model.py(7): forward";
  CHECK(in_browser(capture.summarised_page(), R"js(return texts(".facts dd")[3])js") ==
        "model.py(7): forward");
}

TEST_CASE("choosing: the arrow keys start at the chosen gap, and up and down stay at its time" *
          needs_browser()) {
  MadeCapture capture;
  Json page = in_browser(page_of_three_steps(capture), R"js(
    await clickAt(all(".strip canvas")[1], 0.05);
    const seen = [];
    for (const key of ["ArrowUp", "ArrowUp", "ArrowDown", "ArrowDown"]) {
      await press(key);
      seen.push(tipLines().slice(0, 2).join(", "));
    }
    return seen)js");
  CHECK(page == Json::array({"aten::item, 150 µs from 100 µs", "train, 700 µs from 0",
                             "aten::item, 150 µs from 100 µs", "NPU 0 idle, 200 µs from 100 µs"}));
}

TEST_CASE("choosing: zooming to a gap shows its launch, however long before" * needs_browser()) {
  MadeCapture capture;
  add_three_steps(capture);
  capture.work->device_name = "GPU";
  capture.work->longest_gaps[2].launch = second + (100 * microsecond);
  CHECK(in_browser(capture.summarised_page(), R"js(
    return ["Zoom", "Shorter", "Shorter"].map((title) => {
      withText(".gap button", title).click();
      return all(".strip .launch").length;
    }).concat(texts(".facts dd")[0], /NPU 0 (was )?idle/.test(one("main").textContent), (one(".gap .link").click(), texts(".view"))))js") ==
        R"([1, 1, 1, "GPU 0 was idle for 200 µs, from 1.9 ms", false, "1.85 ms to 2.15 ms."])"_json);
}

TEST_CASE("choosing: a double click fits its gap, though the card changes height" * needs_browser()) {
  MadeCapture capture;
  add_three_steps(capture);
  capture.work->longest_gaps[2].task = std::string(280, 'W');
  const Path file = capture.summarised_page();
  for (const int width : {400, 1280}) {
    CHECK(in_browser(file, R"js(
      const lane = all(".strip canvas")[1];
      await pointAt(lane, 0.8);
      const { x, y, width, height } = lane.getBoundingClientRect();
      const cardHeight = one(".facts").clientHeight;
      await useMouse("click", Math.round(x + 0.8 * width), Math.round(y + height / 2), { count: 2 });
      await nextFrame();
      return [one(".facts").clientHeight > cardHeight, lane.getBoundingClientRect().y - y, texts(".view")[0]])js",
                     width) == R"([true, 0, "1.85 ms to 2.15 ms."])"_json);
  }
}

TEST_CASE("choosing: an op of a large log has all its rows, or says what it lacks" * needs_browser()) {
  // Each row of Wide and of Wider is shorter than those of 2,100 other ops.
  GeLog log;
  Nanos time = 0;
  const auto add = [&](const std::string& op, const std::string& event, Nanos length) {
    log.span(op, event, time, time + length);
    time += length;
  };
  for (int i = 0; i < 2100; ++i) add(fmt::format("Op{}", i), "Tiling", 10 * microsecond);
  for (int i = 0; i < 10; ++i) add("Wide", fmt::format("Event{}", i), 5 * microsecond);
  for (int i = 0; i < 1000; ++i) add("Wider", fmt::format("Event{}", i), microsecond);
  Json page = on_page(log.dump(), R"js(
    return ["Wide", "Wider"].map((op) => {
      all("#owners .bar-row").find((row) => row.firstChild.textContent === op).click();
      return [texts("#calls [role=status]")[0], ...texts("#calls .folded").map((text) => text.split(" of self")[0])];
    }))js");
  CHECK(page == R"([["10 of 10 rows"], ["15 of 990 rows", "10 smaller rows, with 10 µs"]])"_json);
}

TEST_CASE("choosing: showing all ops again keeps the sort and the search" * needs_browser()) {
  Json page = on_page(small_log(), R"js(
    const state = () => [one("#calls input").value, texts("#calls [aria-sort]")[0], texts("#calls td:nth-child(2)").join(" ")];
    withText("#calls th", "event").click();
    type("#calls input", "add");
    withText("#owners .bar-row", "Mul").click();
    const picked = state();
    withText("#calls button", "Show all ops").click();
    return [picked, state()])js");
  CHECK(page ==
        R"([["", "event", "OpExecute SyncStream"], ["add", "event", "Compute OpExecute Tiling"]])"_json);
}

}  // namespace
}  // namespace ada::test
