#include <fmt/core.h>

#include <string>

#include "tests/e2e/html/log_page.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

// Names, labels and figures that a reader could take for something else.
namespace ada::test {
namespace {

TEST_CASE("html: names that differ in the middle stay apart in a narrow window" * needs_browser()) {
  GeLog log;
  for (Nanos layer = 0; layer < 3; ++layer) {
    log.span(fmt::format("Default/network/backbone/encoder/layers/{}/attention/output/dense/MatMul", layer),
             "Tiling", layer * millisecond, (layer + 1) * millisecond);
  }
  Json page =
      on_page(log.span("שלום_עולם_ארוך_מאוד_מאוד", "Tiling", 3 * millisecond, 4 * millisecond).dump(), R"js(
    const boxOf = (text, at) => {
      const range = new Range();
      range.setStart(text, at);
      range.setEnd(text, at + 1);
      return range.getBoundingClientRect();
    };
    const faults = await layoutFaults([640, 400]);
    const hebrew = withText(".bar-row .name", "שלום").firstChild;
    return {
      faults,
      cut: all(".bar-row .name, td .name, figcaption .name")
        .filter((name) => name.getBoundingClientRect().right > name.parentNode.getBoundingClientRect().right + 1).length,
      frames: all(".flame .common + *").map((rest) =>
        [rest.textContent[0], boxOf(rest.firstChild, 0).right < rest.getBoundingClientRect().right]),
      rightToLeft: boxOf(hebrew, 0).left > boxOf(hebrew, hebrew.length - 1).left,
    })js");
  CHECK(page["faults"] == Json::array());
  CHECK(page["cut"] == 0);
  CHECK(page["frames"] == R"([["0", true], ["1", true], ["2", true]])"_json);
  CHECK(page["rightToLeft"] == true);
}

TEST_CASE("html: a short window late in a log has labels that differ" * needs_browser()) {
  const GeLog log = GeLog().span("A", "Tiling", 0, 70 * second);
  Json page = on_page(log.dump(), R"js(
    return [texts(".lanes .axis span"), hover(one(".lanes .plot"), 0.501)[1], await layoutFaults([400])])js",
                      {"--from=66.1s", "--to=66.1001s"});
  CHECK(page[0] == R"(["66.1 s", "66.10002 s", "66.10004 s", "66.10006 s", "66.10008 s", "66.1001 s"])"_json);
  CHECK(page[1] == "209 ns from 66.10004995 s");
  CHECK(page[2] == Json::array());
}

TEST_CASE("html: sums over threads, and shares of what a filter kept, say so" * needs_browser()) {
  GeLog log;
  log.thread(1)
      .span("A", "Tiling", 0, 100)
      .span("B", "Tiling", 900, 1000)
      .thread(2)
      .span("A", "Tiling", 0, 1000);
  const char* script = R"js(return [cells(".tile").slice(1), texts("#owners header .note")[0]])js";
  CHECK(on_page(log.dump(), script)[0] == R"([
      ["Host busy, sum of 2 threads", "1.2 µs", "60% of these threads' time"],
      ["Waiting, sum of 2 threads", "0 ns", "0% of these threads' time"],
      ["Idle, sum of 2 threads", "800 ns", "40% of these threads' time"]])"_json);
  Json filtered = on_page(log.dump(), script, {"--op=B"});
  CHECK(filtered[0][0] ==
        R"(["Host busy, sum of 2 threads", "100 ns", "in the spans that the filter kept"])"_json);
  CHECK(!contains(filtered[0].dump(), "Idle"));
  CHECK(contains(filtered[1].get<std::string>(),
                 "Shares are of the self time that the filter kept, 100 ns, which is 8.3% of all."));
}

TEST_CASE("html: a device's streams are not summed" * needs_browser()) {
  const Scratch scratch;
  write_file(
      scratch / "kernel_details.csv",
      details_columns() +
          ",Stream ID\nA,Add,AI_CORE,0,60,0,48,1\nB,Add,AI_CORE,20,60,0,48,2\nC,Add,AI_CORE,90,10,0,48,1\n");
  REQUIRE(run({"--reporter=html", "kernel_details.csv", "-o", "out"}, {.cwd = scratch.path()}).status == 0);
  CHECK(in_browser(scratch / "out/kernel_details_report_0.html",
                   R"js(return cells("#breakdown .bar-row:has(.strong)"))js") ==
        R"([["Computing", "90 µs", "90%", ""], ["Idle", "10 µs", "10%", ""]])"_json);
}

TEST_CASE("html: long shapes open to their whole text" * needs_browser()) {
  std::string shapes = "1,2";
  for (int i = 0; i < 60; ++i) shapes += fmt::format(";4096,{}", i);
  const Scratch scratch;
  write_file(
      scratch / "kernel_details.csv",
      fmt::format(
          "{},Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats\n"
          "Cat0,Cat,AI_CORE,0,100,0,48,\"{}\",FLOAT,ND,1,FLOAT,ND\n",
          details_columns(), shapes));
  REQUIRE(run({"--reporter=html", "kernel_details.csv", "-o", "out"}, {.cwd = scratch.path()}).status == 0);
  Json page = in_browser(scratch / "out/kernel_details_report_0.html", R"js(
    one("#table-shapes td button").click();
    return [one("#table-shapes td:has(button) .name").textContent, await layoutFaults([400])])js");
  CHECK(page == Json::array({shapes, Json::array()}));
}

}  // namespace
}  // namespace ada::test
