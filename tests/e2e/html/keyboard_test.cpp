#include <fmt/core.h>

#include <string>

#include "tests/e2e/html/log_page.hpp"
#include "tests/support/support.hpp"

// The pages under the browser's real keyboard and mouse.
namespace ada::test {
namespace {

// MatMulV2, Mul, then 60 ops that are each too thin for a frame of their own.
std::string log_of_thin_ops() {
  GeLog log;
  log.span("MatMulV2", "Tiling", 0, 600 * microsecond)
      .span("Mul", "Tiling", 600 * microsecond, 940 * microsecond);
  for (Nanos i = 0; i < 60; ++i)
    log.span(fmt::format("Thin{:02}", i), "Tiling", (940 + i) * microsecond, (941 + i) * microsecond);
  return log.dump();
}

TEST_CASE("html: the keyboard chooses exactly one op, and keeps its place" * needs_browser()) {
  Json page = on_page(log_of_thin_ops(), R"js(
    const seen = {};
    await tabTo(".bar-row:nth-child(2) button");
    seen.tip = tipLines();
    await press("Enter");
    seen.chosen = [texts("#calls td:first-child"), focused(), tipLines()];
    await press("Enter");
    seen.released = [all("#calls tbody tr").length, focused()];
    await tabTo("#calls .more");
    await press("Enter");
    seen.moreRows = document.activeElement.firstChild.textContent;
    one(".bar-row.rest button").focus();
    await press("Enter");
    seen.moreOps = [focused(), texts("#owners .folded")];
    return seen)js");
  CHECK(page["tip"] == R"js(["Mul", "340 µs in 1 span", "tiling 340 µs (100%)"])js"_json);
  CHECK(page["chosen"] == R"([["Mul"], "Show all ops", []])"_json);
  CHECK(page["released"] == R"([15, "By op"])"_json);
  CHECK(page["moreRows"] == "Thin13");
  CHECK(page["moreOps"] == R"(["Thin08", ["This list ends at 50 ops; “Ops and events” has more."]])"_json);
}

TEST_CASE("html: the flame graph opens its thinner frames, and has a way back" * needs_browser()) {
  Json page = on_page(log_of_thin_ops(), R"js(
    const frames = () => all(".flame > *").length;
    const seen = {};
    one("#flame .views button").focus();
    await tabTo(".flame > *");
    await press("ArrowDown", "ArrowRight", "ArrowRight");
    seen.pool = [tipLines()[0], frames()];
    await press("Enter", "ArrowDown", "ArrowRight");
    seen.thin = [...tipLines().slice(0, 2), frames()];
    await press("Enter", "Backspace");
    seen.back = [tipLines()[0], frames()];
    await clickAt(one("#flame .back"));
    seen.top = [focused(), frames(), one("#flame .back").disabled];
    await clickAt(withText(".flame > *", "60 thinner"));
    seen.clicked = frames();
    return seen)js");
  CHECK(page["pool"] == R"(["60 thinner frames", 4])"_json);
  CHECK(page["thin"] == R"(["Thin01 · Tiling", "1 µs, 0.1% of all self time", 62])"_json);
  CHECK(page["back"] == R"(["60 thinner frames", 62])"_json);
  CHECK(page["top"] == R"(["all1 ms", 4, true])"_json);
  CHECK(page["clicked"] == 62);
}

TEST_CASE("html: the keyboard reads plots, and a tooltip goes with its target" * needs_browser()) {
  Json page = on_page(small_log(), R"js(
    const seen = {};
    await tabTo(".lanes .plot");
    await press("PageDown", "ArrowRight");
    seen.slice = [tipLines(), document.activeElement.getAttribute("aria-valuetext")];
    await press("Escape");
    seen.escaped = tipLines();
    await tabTo("#calls th:nth-child(3) button");
    seen.heading = tipLines();
    await tabTo("#durations .plot");
    await press("End");
    seen.bin = tipLines();
    hover(one(".flame > *"));
    one("#flame [value=by_event]").click();
    await Promise.resolve();
    seen.redrawn = tipLines();
    return seen)js");
  CHECK(page["slice"] ==
        R"([["Thread 1", "1 µs from 49 µs", "tiling 100%"], "Thread 1; 1 µs from 49 µs; tiling 100%"])"_json);
  CHECK(page["escaped"] == Json::array());
  CHECK(page["heading"] == R"(["self", "Time in no span inside it"])"_json);
  CHECK(page["bin"] == R"(["1 call", "136.9 µs to 150 µs"])"_json);
  CHECK(page["redrawn"] == Json::array());
}

TEST_CASE("html: a search for an op among all ops together leads to the op" * needs_browser()) {
  Json page = on_page(log_of_thin_ops(), R"js(
    one("#calls input").focus();
    await press("M", "u", "l");
    one("#calls [value=by_event]").click();
    const hint = texts("#calls .no-rows")[0];
    await tabTo("#calls .no-rows button");
    await press("Enter");
    return [hint, texts("#calls td:first-child"), focused()])js");
  CHECK(
      page ==
      R"(["No row holds all of these words. This view has no op names. Search by op", ["MatMulV2", "Mul"], "Search"])"_json);
}

TEST_CASE("html: the keyboard works a job's heat map, and a long path stays in its tile" * needs_browser()) {
  std::string log;
  for (int rank = 0; rank < 256; ++rank) {
    GeLog dump;
    for (Nanos op = 0; op < (rank == 101 ? 60 : 1); ++op)
      dump.span(fmt::format("Op{}", op), "Tiling", op * microsecond, (op + 1) * microsecond);
    log += labelled(fmt::format("{}: ", rank), dump.dump());
  }
  const Scratch scratch;
  write_file(
      scratch / "logs/a_folder_with_a_very_long_name_and_no_space/and_another_one_just_as_long/train.log",
      log);
  REQUIRE(run_shell("$ADA_PA -q logs -o out --reporter=summary && $ADA_PA merge out", {.cwd = scratch.path()})
              .status == 0);
  Json page = in_browser(scratch / "out/job_report.html", R"js(
    const seen = {};
    await tabTo(".heat-map canvas");
    seen.column = [tipLines()[0], tipLines().at(-1)];
    await press("Enter", "ArrowLeft");
    seen.opened = [focused(), tipLines()[0]];
    await tabTo("#heat-map button");
    await press("Enter");
    seen.back = [focused(), document.activeElement.width];
    seen.cap = texts("#straggler .folded");
    await press("Escape");
    seen.faults = [...await accessibilityFaults(), ...await layoutFaults()];
    return seen)js");
  CHECK(page["column"] ==
        R"(["rank 101", "the farthest of ranks 100 to 101; click or Enter opens them"])"_json);
  CHECK(page["opened"] == R"(["busy time by rank", "rank 100"])"_json);
  CHECK(page["back"] == R"(["busy time by rank", 128])"_json);
  CHECK(contains(page["cap"].dump(), "the 50 largest"));
  CHECK(page["faults"] == Json::array());
}

}  // namespace
}  // namespace ada::test
