#include "sinks/html/diff_page.hpp"

#include <fmt/core.h>

#include <string>

#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

TEST_CASE("diff page: it shows what diff --json prints" * needs_browser()) {
  constexpr Nanos us = microsecond;
  const Scratch scratch;
  write_file(scratch / "a.log",
             GeLog().span("Add", "Tiling", 0, 60 * us).span("<b>", "InferShape", 60 * us, 100 * us).dump());
  write_file(scratch / "b.log",
             GeLog().span("Add", "Tiling", 0, 60 * us).span("Add", "Tiling", 60 * us, 120 * us).dump());
  const Result result = run({"diff", "a.log", "b.log", "--json"}, {.cwd = scratch.path()});
  Json page =
      in_browser(write_file(scratch / "diff.html", diff_page("a → b", ada::Json::parse(result.out))), R"js(
    return {
      verdict: texts("h1, .verdict"),
      tiles: texts(".tile strong"),
      phases: cells("#phases .movement").map((row) => row.slice(0, 2)),
      largest: texts("#largest .movement > :first-child"),
      bars: all("#largest .scale > *").map(({ style }) => [style.left, style.width]),
      row: cells("#changes tbody tr")[0],
      faults: [...await accessibilityFaults(), ...await layoutFaults()],
    })js");
  CHECK(page["verdict"] == Json::array({"a → b", "Busy time, waits excluded, grew by 20 µs (+20.0%)."}));
  CHECK(page["tiles"] == R"(["100 µs", "120 µs", "+20 µs"])"_json);
  CHECK(page["phases"] == R"([["tiling", "+60 µs"], ["shape", "-40 µs"]])"_json);
  CHECK(page["largest"] == R"(["Add · Tilingmore calls: 1 → 2 calls, 60 µs → 60 µs each",
                               "<b> · InferShapevanished: 1 call of 40 µs"])"_json);
  CHECK(page["bars"] == R"([["40%", "60%"], ["0%", "40%"]])"_json);
  CHECK(
      page["row"] ==
      R"(["Add", "Tiling", "+60 µs", "more calls", "+60 µs", "0 ns", "60 µs", "120 µs", "1", "2", "tiling"])"_json);
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("diff page: any number of changes gives a small page that counts them all" * needs_browser()) {
  Comparison comparison{.busy_after = 3000 * microsecond};
  for (int i = 0; i < 3000; ++i) {
    const std::string name = fmt::format("{}{}", i, std::string(900, 'x'));
    comparison.changes.push_back({{name, name}, i == 0 ? Phase::copy : Phase::tiling, {}, {1, microsecond}});
  }
  const Scratch scratch;
  const std::string html = diff_page("many", json_of(comparison));
  CHECK(html.size() < 2'000'000);
  Json page = in_browser(write_file(scratch / "diff.html", html), R"js(
    return [texts(".verdict")[0], cells("#phases .movement")[0][1], texts(".folded")[0]])js");
  CHECK(page[0] == "Busy time, waits excluded, grew by 3 ms.");
  CHECK(page[1] == "+2.999 ms");
  CHECK(contains(page[2].get<std::string>(), "1,000 of 3,000 changes"));
}

}  // namespace
}  // namespace ada::test
