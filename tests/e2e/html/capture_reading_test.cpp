#include <fmt/core.h>

#include <string>
#include <vector>

#include "tests/e2e/html/made_capture.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

// A capture's page must read rightly to one who knows neither the program nor its manual.
namespace ada::test {
namespace {

Json on_training_page(Strings arguments, const std::string& script, int width = 1280) {
  const Scratch scratch;
  arguments.insert(arguments.end(),
                   {"--reporter=html", source_file("fixtures/train_ascend_pt"), "-o", scratch.path()});
  REQUIRE(run(arguments).status == 0);
  return in_browser(scratch / "kernel_details_report_0.html", script, width);
}

TEST_CASE("capture page: with --step, the gap after the step's last task is in the timeline" *
          needs_browser()) {
  CHECK(on_training_page({"--step=1"}, R"js(
    const whole = texts(".view")[0];
    withText(".gap button", "Zoom").click();
    return [whole, texts(".facts dd")[0], all(".strip .launch").length, hover(all(".strip canvas")[0], 0.7)[0]])js") ==
        R"(["-3.3 ms to 10 ms.", "NPU 0 was idle for 4.3 ms, from 5.7 ms", 1,
            "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"])"_json);
}

TEST_CASE("capture page: at 400 pixels a table shows names and figures, and explains its words" *
          needs_browser()) {
  Json page = on_training_page({}, R"js(
    const isOut = (node) => node.scrollWidth > node.clientWidth + 1;
    return {
      scrolling: all(".scrolls").filter(isOut).map((node) => node.closest("section").id),
      labels: all("#table-op_types tbody tr:first-child td").map((cell) => getComputedStyle(cell, "::before").content !== "none"),
      terms: [texts("#table-free_time .glossary strong"), texts("#table-op_types .glossary strong")],
      meaning: texts("#table-free_time .glossary li")[0],
      faults: [...await accessibilityFaults(), ...await layoutFaults([400])],
    })js",
                               400);
  CHECK(page["scrolling"] == Json::array());
  CHECK(page["labels"] == Json(std::vector(7, true)));
  CHECK(page["terms"] == R"([["not_issued", "queued", "launched"], ["limit", "busy"]])"_json);
  CHECK(page["meaning"] == "not_issued: the program had not asked for the task yet");
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("capture page: it is headed by the capture's name" * needs_browser()) {
  CHECK(on_training_page({}, R"js(return one("h1").lastChild.textContent)js") == "train_ascend_pt");
}

TEST_CASE("capture page: the memory peak has a mark" * needs_browser()) {
  MadeCapture capture;
  CHECK(in_browser(page_of_three_steps(capture), R"js(
    const [plot, mark] = [".plot", ".marker"].map((name) => one(`#memory ${name}`).getBoundingClientRect());
    return [texts("#memory .mark-label"), Math.round((100 * (mark.x + mark.width / 2 - plot.x)) / plot.width)])js") ==
        R"([["peak, 3 MiB"], 40])"_json);
}

TEST_CASE("capture page: a step's mark lies above its calls, and no label is painted over" *
          needs_browser()) {
  MadeCapture capture;
  const auto call = [&](const std::string& name, Nanos from, Nanos to) {
    capture.call(name, from * microsecond, to * microsecond);
  };
  // The mark begins inside the profiler's own calls. Then comes a stack that is deeper than a thread's rows.
  for (Nanos depth = 0; depth < 3; ++depth) call("profiler.step", depth, 20 - depth);
  call("ProfilerStep#1", 10, 1000);
  for (Nanos depth = 0; depth < 14; ++depth)
    call(fmt::format("a_call_with_a_long_name_at_depth_{}", depth), 100 + (8 * depth), 600 - (8 * depth));
  capture.task("Add", 0, 1000 * microsecond);
  Json page = in_browser(capture.summarised_page(), R"js(
    const [host] = all(".strip canvas");
    const pen = host.getContext("2d");
    const labels = [];
    let covered = 0;
    const cover = (left, right, top) =>
      (covered += labels.filter((label) => label.top === top && label.left < right && left < label.right).length);
    pen.fillRect = (left, top, width) => cover(left, left + width, top);
    pen.fillText = (text, left, y) => {
      const label = { text, left, right: left + pen.measureText(text).width, top: y - 13 };
      cover(label.left, label.right, label.top);
      labels.push(label);
    };
    await nextFrame();
    labels.length = covered = 0;
    withText("#timeline button", "Show all").click();
    return [covered, labels.filter(({ top }) => top === 0).map(({ text }) => text), labels.some(({ text }) => text.endsWith("13"))])js");
  CHECK(page == R"([0, ["ProfilerStep#1"], true])"_json);
}

}  // namespace
}  // namespace ada::test
