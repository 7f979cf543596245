#include "sinks/html/diff_page.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

// What `diff --json` prints for two logs.
ada::Json diff_of_logs() {
  ada::Json diff = json_of(Comparison{
      .busy_before = 100 * microsecond,
      .busy_after = 120 * microsecond,
      .changes = {{{"[Add]", "[Tiling]", {1, 60 * microsecond}, {2, 120 * microsecond}}, Phase::tiling},
                  {{"[<b>]", "[InferShape]", {1, 40 * microsecond}, {}}, Phase::shape}}});
  diff.update(ada::Json::parse(R"({
      "verdict": "Busy time grew by 20%.", "spread": null, "parts": [], "ranks": [], "warnings": [],
      "gate": {"measure": "busy", "basis": "total", "before_us": 100, "after_us": 120, "growth": 0.2,
               "limit": null, "outcome": null, "reason": null}})"));
  return diff;
}

Json on_diff_page(const ada::Json& diff, std::string_view script, std::span<const Table> tables = {}) {
  const Scratch scratch;
  const std::string html = diff_page("a → b", diff, tables);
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
  CHECK(page["verdict"] == Json::array({"a → b", "Busy time grew by 20%."}));
  CHECK(page["tiles"] == R"(["100 µs", "120 µs", "+20 µs"])"_json);
  CHECK(page["phases"] == R"([["tiling", "+60 µs"], ["shape", "-40 µs"]])"_json);
  CHECK(page["largest"] == R"(["Add · Tilingmore calls: 1 → 2 calls, 60 µs → 60 µs each",
                               "<b> · InferShapevanished: 1 call of 40 µs"])"_json);
  CHECK(page["bars"] == R"([["40%", "60%"], ["0%", "40%"]])"_json);
  CHECK(
      page["row"] ==
      R"(["Add", "Tiling", "+60 µs", "more calls", "+60 µs", "0 ns", "60 µs", "120 µs", "1", "2", "tiling"])"_json);
}

TEST_CASE("diff page: two jobs, with the gate, the spread and the parts of a step" * needs_browser()) {
  ada::Json diff = diff_of_logs();
  diff.update(ada::Json::parse(R"js({
      "gate": {"measure": "step", "basis": "host", "before_us": 100, "after_us": 112, "growth": 0.12,
               "limit": 0.05, "outcome": "failed", "reason": null},
      "spread": {"before": {"steps": 3, "low_us": 90, "high_us": 115},
                 "after": {"steps": 4, "low_us": 105, "high_us": 120}, "holds_change": true},
      "parts": [{"part": "free", "before_us": 10, "after_us": 22, "change_us": 12,
                 "details": [{"name": "main.py(7): f", "before_us": 1, "after_us": 14, "change_us": 13}]}],
      "ranks": [{"rank": 3, "computing_change_us": 0, "communication_change_us": -1, "free_change_us": 12}],
      "warnings": ["the levels differ"]})js"));
  Json page = on_diff_page(diff, R"js(
    return {
      verdict: texts("#verdict p, #warnings li").slice(1),
      tile: cells(".tile")[0],
      parts: cells("#parts .movement").map((row) => row.slice(0, 2)),
      rank: cells("#ranks tbody tr")[0],
      faults: [...await accessibilityFaults(), ...await layoutFaults()],
    })js");
  CHECK(page["verdict"] == R"(["The gate failed: it allows 5% of growth.",
      "Before: 90 µs to 115 µs over 3 steps. After: 105 µs to 120 µs over 4 steps. The change lies within this spread.",
      "the levels differ"])"_json);
  CHECK(page["tile"] == R"(["Before", "100 µs", "median step on the host"])"_json);
  CHECK(page["parts"] ==
        R"js([["device free10 µs → 22 µs", "+12 µs"], ["main.py(7): f1 µs → 14 µs", "+13 µs"]])js"_json);
  CHECK(page["rank"] == R"(["3", "0 ns", "-1 µs", "+12 µs"])"_json);
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("diff page: a GPU against an NPU, by op, module and family" * needs_browser()) {
  using enum Table::Unit;
  ada::Json diff = diff_of_logs();
  diff["devices"] = {{"before", "GPU"}, {"after", "NPU"}};
  diff["gate"].update({{"measure", "step"}, {"basis", "iteration"}, {"kind", "decode"}});
  diff["parts"] = ada::Json::parse(R"js([{"part": "free", "before_us": 1, "after_us": 3, "change_us": 2,
      "details": [{"name": "main.py(7): f (not_issued)", "before_us": 1, "after_us": 3, "change_us": 2}]}])js");
  std::vector<Table> tables;
  for (const std::string key : {"op", "module", "family"}) {
    tables.push_back({key,
                      "By " + key,
                      {{"name", key, text},
                       {"before_us", "before", time},
                       {"after_us", "after", time},
                       {"change_us", "change", time}},
                      std::vector(key == "op" ? 20 : 1, Table::Cells{"<" + key, 1000, 4000, 3000})});
  }
  Json page = on_diff_page(diff, R"js(
    one("#table-op summary").click();
    return {
      tile: cells(".tile")[1],
      bars: all("[id^=table-] .movement:first-child").map((row) => row.textContent),
      all: [texts("summary"), cells("#table-op tbody tr")[0]],
      terms: texts("#parts .glossary strong"),
      faults: [...await accessibilityFaults(), ...await layoutFaults()],
    })js",
                           tables);
  CHECK(page["tile"] == R"(["After, on the NPU", "120 µs", "median decode"])"_json);
  CHECK(page["bars"] ==
        R"(["<family1 µs → 4 µs+3 µs", "<op1 µs → 4 µs+3 µs", "<module1 µs → 4 µs+3 µs"])"_json);
  CHECK(page["all"] == R"([["All 20"], ["<op", "1 µs", "4 µs", "+3 µs"]])"_json);
  CHECK(page["terms"] == Json::array({"not_issued"}));
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("diff page: any number of changes gives a small page that counts them all" * needs_browser()) {
  ada::Json diff = diff_of_logs();
  ada::Json change = diff["changes"][0];
  change["op"] = change["event"] = std::string(900, 'x');
  while (diff["changes"].size() < 3000) diff["changes"].push_back(change);
  const Json remarks = on_diff_page(diff, R"js(return texts(".folded").join(" "))js");
  CHECK(contains(remarks.get<std::string>(), "1,000 of 3,000 changes"));
  CHECK(contains(remarks.get<std::string>(), "largest 1,000 changes only"));
}

}  // namespace
}  // namespace ada::test
