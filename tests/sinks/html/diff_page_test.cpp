#include "sinks/html/diff_page.hpp"

#include <string>
#include <string_view>
#include <utility>

#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

Diff diff_of_logs() {
  return {.ops = {.changes = {{{"[Add]", "[Tiling]", {1, 60 * microsecond}, {2, 120 * microsecond}},
                               Phase::tiling},
                              {{"[<b>]", "[InferShape]", {1, 40 * microsecond}, {}}, Phase::shape}}},
          .judged = {100 * microsecond, 120 * microsecond}};
}

Change page_change(std::string name, Nanos before, Nanos after) {
  return {std::move(name), "", {.time = before * microsecond}, {.time = after * microsecond}};
}

// Its steps are 12 µs slower, all in idle time.
Diff diff_of_captures() {
  Diff diff = diff_of_logs();
  diff.measure = Measure::step;
  diff.judged = {100 * microsecond, 112 * microsecond};
  IterationChange& change =
      diff.iterations.emplace(IterationChange{.kind = IterationKind::unknown, .has_steps = true});
  change.spreads = {{{.count = 6, .low = 90 * microsecond, .high = 101 * microsecond},
                     {.count = 4, .low = 105 * microsecond, .high = 120 * microsecond}}};
  change.parts[2] = {page_change("free", 10, 22),
                     {page_change("host", 10, 22)},
                     {page_change("main.py(7): f (waiting for the host)", 1, 13)}};
  return diff;
}

Json on_diff_page(const Diff& diff, std::string_view script, const DiffSubject& subject = {"a → b"}) {
  const Scratch scratch;
  const std::string html = diff_page(diff, subject);
  CHECK(html.size() < 2'000'000);
  return in_browser(write_file(scratch / "diff.html", html), script);
}

TEST_CASE("diff page: two logs, by phase and op" * needs_browser()) {
  Json page = on_diff_page(diff_of_logs(), R"js(
    return {
      verdict: texts("h1, #verdict p"),
      tiles: texts(".tile strong"),
      phases: cells("#phases .movement").map((row) => row.slice(0, 2)),
      largest: texts("#largest .movement > :first-child"),
      bars: all("#largest .scale > *").map(({ style }) => [style.left, style.width]),
      row: cells("#changes tbody tr")[0],
    })js");
  CHECK(page["verdict"] == Json::array({"a → b",
                                        "The busy time grew by 20.0%: 100 µs → 120 µs. The largest increase "
                                        "is in Tiling of Add (+60 µs)."}));
  CHECK(page["tiles"] == R"(["100 µs", "120 µs", "+20 µs"])"_json);
  CHECK(page["phases"] == R"([["tiling", "+60 µs"], ["shape", "-40 µs"]])"_json);
  CHECK(page["largest"] == R"(["Add · Tilingmore calls: 1 → 2 calls, 60 µs → 60 µs each",
                               "<b> · InferShapevanished: 1 call of 40 µs"])"_json);
  CHECK(page["bars"] == R"([["40%", "60%"], ["0%", "40%"]])"_json);
  CHECK(
      page["row"] ==
      R"(["Add", "Tiling", "+60 µs", "more calls", "+60 µs", "0 ns", "60 µs", "120 µs", "1", "2", "tiling"])"_json);
}

TEST_CASE("diff page: two jobs, with the gate, the filter, all warnings and no totals of whole runs" *
          needs_browser()) {
  Diff diff = diff_of_captures();
  diff.limit = 0.05;
  diff.warnings = {"the levels differ"};
  diff.iterations->ranks = {
      {3, {0, -microsecond, 12 * microsecond}}};  // NOLINT(bugprone-unchecked-optional-access)
  Json page = on_diff_page(diff, R"js(
    return {
      verdict: texts("#verdict p:not(.verdict), #warnings li"),
      tile: cells(".tile")[0],
      parts: cells("#breakdown .movement").map((row) => row.slice(0, 2)),
      rank: cells("#table-ranks tbody tr")[0],
      totals: all("#changes, #largest").length,
      faults: [...await accessibilityFaults(), ...await layoutFaults()],
    })js",
                           {"a → b", "--step 2-7", {"b: 3 damaged events"}});
  CHECK(page["verdict"] == R"(["Both sides are filtered by --step 2-7.",
      "The median step time grew by more than the 5% that --fail-above allows.",
      "BEFORE has 6 steps of 90 µs to 101 µs, and AFTER has 4 steps of 105 µs to 120 µs. A range of five or more leaves out the fastest and the slowest fifth.",
      "the levels differ", "b: 3 damaged events"])"_json);
  CHECK(page["tile"] == R"(["Before", "100 µs", "median step time"])"_json);
  CHECK(page["parts"] ==
        R"js([["Idle10 µs → 22 µs", "+12 µs"], ["waiting for the host10 µs → 22 µs", "+12 µs"]])js"_json);
  CHECK(page["rank"] == R"(["3", "0 ns", "-1 µs", "+12 µs"])"_json);
  CHECK(page["totals"] == 0);
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("diff page: a GPU against an NPU, with names of many lines" * needs_browser()) {
  Diff diff = diff_of_captures();
  diff.device_before = "GPU";
  diff.device_after = "NPU";
  IterationChange& change = diff.iterations.value();  // NOLINT(bugprone-unchecked-optional-access)
  change.kind = IterationKind::decode;
  change.parts[0] = {page_change("computing", 10, 90)};
  change.by_op.assign(20, page_change("<op", 1, 4));
  change.by_op[1] = page_change(std::string(2000, 'x'), 1, 80);
  change.by_op[2] = page_change(std::string(2000, 'y'), 9, 1);
  change.by_module = {page_change("<module", 1, 4)};
  Json page = on_diff_page(diff, R"js(
    one("#table-by_op summary").click();
    return {
      tile: cells(".tile")[1],
      verdict: one("#verdict").textContent.length,
      bars: all("[id^=table-by] .movement:first-child").map((row) => row.textContent),
      all: [texts("summary"), cells("#table-by_op tbody tr")[0]],
      faults: [...await accessibilityFaults(), ...await layoutFaults()],
    })js");
  CHECK(page["tile"] == R"(["After, on the NPU", "112 µs", "median decode time"])"_json);
  CHECK(page["verdict"] < 600);
  CHECK(page["bars"] == R"(["<op1 µs → 4 µs+3 µs", "<module1 µs → 4 µs+3 µs"])"_json);
  CHECK(page["all"] == R"([["All 20"], ["<op", "1 µs", "4 µs", "+3 µs"]])"_json);
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("diff page: any number of changes gives a small page that counts them all" * needs_browser()) {
  Diff diff = diff_of_logs();
  OpChange change = diff.ops.changes[0];
  change.name = change.detail = std::string(900, 'x');
  diff.ops.changes.resize(3000, change);
  Json page =
      on_diff_page(diff, R"js(return [texts(".folded").join(" "), cells("#phases .movement")[0][1]])js");
  CHECK(contains(page[0].get<std::string>(), "1,000 of 3,000 changes"));
  CHECK(page[1] == "+179.9 ms");
}

}  // namespace
}  // namespace ada::test
