#include <fmt/core.h>

#include "tests/e2e/html/log_page.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/log_reports.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

TEST_CASE("html: every section shows the log's figures" * needs_browser()) {
  Json page = on_page(small_log(), R"js(
    const lanes = all(".lanes .plot");
    return {
      title: [document.title, ...texts("h1, #counts")],
      tiles: texts(".tile strong"),
      verdict: [...texts(".verdict"), ...cells(".verdict-lines li")[0]],
      finding: texts("#findings li")[0],
      owners: cells(".bar-row"),
      bar: all(".bar-row:first-child .bar > *").map(({ dataset, style }) => [dataset.segment, Math.round(parseFloat(style.width))]),
      lanes: texts(".lane-name"),
      slices: [hover(lanes[0], 0.101), hover(lanes[0], 0.701), hover(lanes[0], 0.901), hover(lanes[1], 0.101)],
      frames: cells(".flame > *"),
      rows: cells("#calls tbody tr").slice(0, 2),
      histograms: cells("#durations figcaption"),
      bin: hover(one("#durations .plot"), 0.99),
      folded: texts(".folded"),
      faults: [...await accessibilityFaults(), ...await layoutFaults()],
      loaded: performance.getEntriesByType("resource").length,
    })js");
  CHECK(page["title"] == R"(["run.log, dump 0", "run.log, dump 0", "14 records · 7 spans"])"_json);
  CHECK(page["tiles"] == R"(["480 µs", "320 µs", "80 µs", "80 µs", "240 µs"])"_json);
  CHECK(contains(page["finding"].get<std::string>(), "tiling took 50%"));
  CHECK(page["owners"] == R"([["Add", "300 µs", "75%", ""], ["Mul", "100 µs", "25%", ""]])"_json);
  CHECK(page["bar"] == R"([["tiling", 67], ["other", 33]])"_json);
  CHECK(page["lanes"] == R"(["Thread 1Host CPU", "ComputeDevice"])"_json);
  CHECK(
      page["slices"] ==
      R"([["Thread 1", "1 µs from 48 µs", "tiling 100%"], ["Thread 1", "1 µs from 336 µs", "in no span 100%"],
                              ["Thread 1", "1 µs from 432 µs", "wait 100%"], ["Compute", "1 µs from 48 µs", "compute 100%"]])"_json);
  CHECK(page["frames"] == R"([["all", "400 µs"], ["Add · OpExecute", "300 µs"], ["Tiling", "200 µs"],
                              ["Mul · OpExecute", "100 µs"], ["SyncStream", "80 µs"]])"_json);
  CHECK(page["rows"] == R"([
      ["Add", "Compute", "240 µs", "", "1", "240 µs", "240 µs", "", "240 µs", "240 µs", "240 µs", "compute"],
      ["Add", "Tiling", "200 µs", "50%", "2", "200 µs", "150 µs", "50 µs", "50 µs", "150 µs", "150 µs", "tiling"]])"_json);
  CHECK(page["histograms"] == R"([["Add", "Tiling, 2 calls"], ["Add", "OpExecute, 2 calls"]])"_json);
  CHECK(page["bin"] == R"(["1 call", "136.9 µs to 150 µs"])"_json);
  CHECK(page["verdict"] ==
        R"(["480 µs from the first span to the last", "320 µs", "busy on the host"])"_json);
  CHECK(page["folded"].empty());
  CHECK(page["faults"] == Json::array());
  CHECK(page["loaded"] == 0);
}

TEST_CASE("html: the table sorts and searches, and the flame graph zooms" * needs_browser()) {
  Json page = on_page(small_log(), R"js(
    const rows = () => cells("#calls tbody tr").map((row) => `${row[0]} ${row[1]}`).join(", ");
    const frames = () => texts(".flame > * > span").join(", ");
    const click = (selector, text) => all(selector).find((node) => node.textContent.startsWith(text)).click();
    const steps = {
      ascending: () => (click("#calls th", "self"), rows()),
      by_steady: () => (click("#calls th", "steady"), rows()),
      by_event: () => (click("#calls th", "event"), rows()),
      searched: () => (type("#calls input", "opex ADD"), [rows(), ...texts("#durations figcaption")]),
      nothing: () => (type("#calls input", ".*"), texts("#calls [role=status]")[0]),
      summed: () => (type("#calls input", ""), click("#calls th", "self"), click("#calls .views button", "All"), cells("#calls tbody tr")[2].slice(0, 7)),
      picked: () => (click(".bar-row", "Mul"), rows()),
      zoomed: () => (click(".flame button", "Mul"), [frames(), one(".flame > :last-child").style.width]),
      merged: () => (click("#flame .views button", "All"), frames()),
    };
    return Object.fromEntries(Object.entries(steps).map(([name, step]) => [name, step()])))js");
  CHECK(page["ascending"] == "Mul OpExecute, Mul SyncStream, Add OpExecute, Add Tiling, Add Compute");
  CHECK(page["by_steady"] == "Add OpExecute, Add Tiling, Add Compute, Mul SyncStream, Mul OpExecute");
  CHECK(page["by_event"] == "Add Compute, Add OpExecute, Mul OpExecute, Mul SyncStream, Add Tiling");
  CHECK(page["searched"] == R"(["Add OpExecute", "AddOpExecute, 2 calls"])"_json);
  CHECK(page["nothing"] == "0 of 0 rows");
  CHECK(page["summed"] == R"(["OpExecute", "120 µs", "30%", "3", "400 µs", "200 µs", "100 µs"])"_json);
  CHECK(page["picked"] == "Mul SyncStream, Mul OpExecute");
  CHECK(page["zoomed"] == R"(["all, Mul · OpExecute, SyncStream", "80%"])"_json);
  CHECK(page["merged"] == "all, OpExecute, Tiling, SyncStream");
}

TEST_CASE("html: names stay text" * needs_browser()) {
  const Strings names{"</script><img src=x onerror=throw(1)>",  "<!--<script>", "&lt;\"'${a}\\", "__proto__",
                      "\x1b(2J\x7f\xe2\x80\xaexyz\xe2\x80\xac", "卷积\xff"};
  GeLog log;
  for (Nanos time = 9000; const std::string& name : names) {
    log.span(name, "<b>Tiling", time * 10, time * 11);
    time -= 1000;
  }
  const Scratch scratch;
  write_file(scratch / "<i>&amp;.log", log.dump());
  REQUIRE(run({"--reporter=html", "<i>&amp;.log"}, {.cwd = scratch.path()}).status == 0);
  Json page = in_browser(scratch / "<i>&amp;_report_0.html", R"js(
    return {
      title: [document.title, ...texts("h1")],
      owners: texts(".bar-row > :first-child"),
      table: texts("#calls td:first-child"),
      tips: all(".bar-row").map((owner) => hover(owner)[0]),
      frame: texts(".flame .label")[1],
      markup: all("img, b, i, main script").length,
    })js");
  const Json shown{names[0], names[1], names[2], names[3], R"(\x1b(2J\x7f\u202exyz\u202c)", "卷积\uFFFD"};
  CHECK(page["title"] == Json::array({"<i>&amp;.log, dump 0", "<i>&amp;.log, dump 0"}));
  CHECK(page["owners"] == shown);
  CHECK(page["table"] == shown);
  CHECK(page["tips"] == shown);
  CHECK(page["frame"] == names[0] + " · <b>Tiling");
  CHECK(page["markup"] == 0);
}

TEST_CASE("html: a filter is named, and a span whose parent it took hangs from the next" * needs_browser()) {
  GeLog log;
  log.span("A", "Outer", 0, 1000).span("A", "Middle", 100, 900).span("A", "Inner", 200, 500);
  log.span("B", "Middle", 2000, 3000).span("B", "Inner", 2100, 2200).span("C", "Inner", 5000, 6000);
  Json page =
      on_page(log.dump(), R"js(return [texts("#counts")[0], cells(".flame > *"), texts(".folded")])js",
              {"--event", "Outer|Inner", "--to", "4us"});
  CHECK(page[0] == "12 records · 3 spans · 3 spans filtered out by --to 4.0us --event Outer|Inner");
  CHECK(page[1] ==
        R"([["all", "600 ns"], ["A · Outer", "500 ns"], ["Inner", "300 ns"], ["B · Inner", "100 ns"]])"_json);
  CHECK(contains(page[2].dump(), "filtered out"));
}

TEST_CASE("html: a dump with no span says so, and shows its problems" * needs_browser()) {
  Json page =
      on_page(GeLog().start("Add", "Tiling", 0).dump(), R"js(return [texts("h2"), texts("#problems li")])js");
  CHECK(page[0] == Json::array({"Problems in the input", "No spans"}));
  REQUIRE(page[1].size() == 1);
  CHECK(contains(page[1][0].get<std::string>(), ": 1, first at line 2: "));
}

TEST_CASE("html: spans of no length leave a table and no broken chart" * needs_browser()) {
  CHECK(on_page(GeLog().span("A", "Run", 5, 5).span("A", "Run", 5, 5).dump(),
                R"js(return [texts("h2"), /NaN|Infinity|undefined/.test(one("main").innerHTML)])js") ==
        R"([["Verdict", "Ops and events", "Durations"], false])"_json);
}

TEST_CASE("html: a share of nearly all does not read as all, as in the terminal" * needs_browser()) {
  const GeLog log = GeLog().span("A", "Run", 0, 9996).span("B", "Run", 9996, 10'000);
  CHECK(on_page(log.dump(), R"js(return cells(".bar-row")[0][2])js") == "99.9%");
}

TEST_CASE("html: the page is the same for any threads, memory and --top") {
  GeLog log;
  for (Nanos i = 0; i < 12'000; ++i)  // equal times, so that ties decide what is folded
    log.thread(1 + (i % 40)).span(fmt::format("Op{}", i % 3000), "Tiling", i * 10, (i * 10) + 5);
  const std::string page = LogReports(log.dump(), {"--reporter=html", "-j1"}).bytes(page_file);
  CHECK((LogReports(log.dump(), {"--reporter=html", "-j7", "--memory=32M", "--top=2"}).bytes(page_file) ==
         page));
}

// Past every cap at once, with names that take six bytes a character in a page. Each span has 1 µs of self
// time.
std::string outsized_log() {
  const auto name = [](Nanos number) { return fmt::format("{0}{1}{0}", number, std::string(400, '<')); };
  GeLog log;
  for (Nanos i = 0; i < 20'000; ++i) {
    log.thread(1 + (i % 100)).span(name(i % 2503), name(-(i % 2011)), i * microsecond, (i + 1) * microsecond);
  }
  for (Nanos level = 0; level < 50; ++level) {
    log.thread(1).span("Deep", std::to_string(level), second + (level * 500), second + ((100 - level) * 500));
  }
  return log.dump();
}

TEST_CASE("html: an outsized log gives a small page that adds up and says what was folded" *
          needs_browser()) {
  const LogReports reports(outsized_log(), {"--reporter=html"});
  CHECK(reports.bytes(page_file).size() < 5'000'000);
  Json page = in_browser(reports.path(page_file), R"js(
    for (const button of all(".views [value=by_op]")) button.click();
    return {
      all: [texts(".tile strong")[1], texts(".flame small")[0]],
      lanes: texts(".lane-name").slice(23),
      folded: texts(".folded, footer").join(" "),
      faults: await layoutFaults([400]),
    })js");
  CHECK(page["all"] == Json::array({"20.05 ms", "20.05 ms"}));
  CHECK(page["lanes"].size() == 2);
  CHECK(page["lanes"][1] == "76 other tracks");
  for (const char* remark :
       {"18 spans deeper than 32 levels", "Ops beyond the 500 longest", "Events beyond the 500 longest",
        " smaller rows, with ", "average of the rest", "too long to keep"}) {
    CHECK(contains(page["folded"].get<std::string>(), remark));
  }
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("html: the real log's page agrees with its ranking" *
          doctest::skip(needs_samples().data || needs_browser().data)) {
  CHECK(on_page(read_file(sample("ge/real/pytorch_ns.log")),
                R"js(return [texts(".tile strong"), texts(".flame small")[0]])js") ==
        R"([["636.6 µs", "397.9 µs", "0 ns", "238.7 µs"], "397.9 µs"])"_json);
}

}  // namespace
}  // namespace ada::test
