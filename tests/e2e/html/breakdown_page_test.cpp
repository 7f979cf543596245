#include <fmt/core.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "core/text/text.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

// The opening of a capture's page: the headline, the chart of the breakdown, the changes and the stalls.
namespace ada::test {
namespace {

// One run of the program, which writes a page and prints --json.
struct PageRun {
  explicit PageRun(Strings arguments) {
    arguments.insert(arguments.end(), {"--reporter=html", "--json", "--top=1000", "-o", scratch.path()});
    const auto result = run(arguments);
    REQUIRE(result.status == 0);
    json = json_lines(result.out).front();
    for (const Json& file : json["files"]) {
      const Path path = file.get<std::string>();
      if (path.extension() == ".html") page = scratch.path() / path.filename();
    }
  }

  Scratch scratch;
  Json json;
  Path page;
};

std::string page_time(double micros) { return duration_text(std::llround(micros * 1000)); }

// The times of the three parts in the column with this title, from the tables of --json.
Json part_times(const Json& tables, const std::string& title) {
  std::string kind = title.starts_with("per ") ? title.substr(4) : "outside";
  if (kind == "step") kind = "iteration";
  Json times = Json::array();
  for (const char* part : {"computing", "communication", "free"}) {
    double time = 0;
    for (const Json& row : tables["breakdown"]) {
      if (row["kind"] == kind && row["part"] == part)
        time += row[kind == "outside" ? "time_us" : "per_iteration_us"].get<double>();
    }
    if (time > 0) times.push_back(page_time(time));
  }
  return times;
}

void check_shown_iterations(const Json& page, const Json& tables) {
  for (const Json& one : tables["iterations"])
    CHECK(contains(page["steps"].value(one["iteration"].dump(), ""),
                   "idle " + page_time(one["free_us"]) + " ("));
  for (const Json& kind : tables["iteration_kinds"]) {
    if (kind["count"] > 1) CHECK(contains(page["medians"].dump(), ": " + page_time(kind["median_us"]) + "."));
  }
}

// Opens every row, chooses every change, step and stall, and gives the words that show a broken figure.
constexpr const char* broken_figures_script = R"js(
  const found = new Set();
  function look() {
    const main = one("main");
    const attributes = [...main.querySelectorAll("[d], [style], rect")].flatMap((node) => [...node.attributes].map(({ value }) => value));
    for (const text of [main.innerText, attributes.join(" ")])
      for (const [words] of text.matchAll(/.{0,30}(Infinity|NaN|undefined|\bnull\b|\[object).{0,30}/g)) found.add(words);
  }
  look();
  for (const selector of ["#breakdown .views button", "#changes li > button", "#iterations .bar-row", "#stalls .bar-row",
    "#breakdown [aria-expanded=false]", "#breakdown .leads", "#timeline .controls > button"]) {
    for (const node of all(selector).slice(0, 8)) {
      node.click();
      look();
    }
  }
  for (const node of all(".bar-row, .plot").filter((shown) => shown.checkVisibility()))
    hover(node).filter((line) => /Infinity|NaN|undefined/.test(line)).forEach((line) => found.add(line));
  return [...found])js";

TEST_CASE("breakdown page: the chart and the steps have the figures of --json under every filter" *
          needs_browser()) {
  const std::string train = source_file("fixtures/train_ascend_pt");
  const std::string server = source_file("fixtures/server");
  for (const Strings& arguments :
       {Strings{train}, Strings{train, "--step=2"}, Strings{train, "--op=MatMul"},
        Strings{train, "--side=host"}, Strings{train, "--from=5800us", "--to=11440us"},
        Strings{train, "--step=1", "--from=2ms"}, Strings{server}, Strings{server, "--step=3"},
        Strings{server, "--op=Mul"}}) {
    INFO(Json(arguments).dump());
    const PageRun made(arguments);
    const Json page = in_browser(made.page, R"js(
      const seen = { parts: {}, steps: {}, medians: [], tiles: all(".tile").length };
      for (const view of all("#breakdown .views button")) {
        view.click();
        seen.parts[view.textContent] = cells("#breakdown .bar-row:has(.strong)").map((row) => row[1]);
      }
      for (const view of all("#iterations .views button")) {
        view.click();
        for (const row of all("#iterations .bar-row")) seen.steps[/\d+/.exec(hover(row)[0])[0]] = tipLines().at(-1);
        seen.medians.push(...texts(".median-iteration"));
      }
      return seen)js");
    CHECK(page["tiles"] == 0);
    REQUIRE(!page["parts"].empty());

    const Json& tables = made.json["tables"];
    for (const auto& [title, shown] : page["parts"].items()) CHECK(shown == part_times(tables, title));
    if (tables.value("iterations", Json::array()).size() > 1) check_shown_iterations(page, tables);
  }
}

TEST_CASE("breakdown page: a change shows its evidence, its rows and its place in the timeline" *
          needs_browser()) {
  const PageRun made({source_file("fixtures/train_ascend_pt")});
  Json page = in_browser(made.page, R"js(
    const seen = { first: all("main > section, main > * > section").slice(0, 3).map(({ id }) => id),
      sideBySide: one("#breakdown").offsetTop === one("#changes").offsetTop };
    const change = all("#changes li > button").find(({ textContent }) => textContent.includes("DataLoader"));
    change.focus();
    await press("Enter");
    seen.evidence = change.nextSibling.firstChild.textContent;
    seen.saving = change.lastChild.textContent;
    seen.claimed = cells("#breakdown .bar-row:has([data-segment=claimed])").map((row) => row[0]);
    change.nextSibling.querySelector("button").click();
    seen.card = [texts(".facts dt"), hover(one(".strip canvas"))[0].startsWith("enumerate(DataLoader)")];
    seen.isInView = Math.abs(one("#timeline").getBoundingClientRect().top) < 1;
    seen.faults = [...await accessibilityFaults(), ...await layoutFaults()];
    return seen)js");
  CHECK(page["first"] == Json::array({"headline", "breakdown", "changes"}));
  CHECK(page["sideBySide"] == true);
  CHECK(contains(page["evidence"].get<std::string>(), "while the host waits for the DataLoader"));
  CHECK(page["saving"] == "1.5 ms per step");
  CHECK(page["claimed"] == Json::array({"Idle", "waiting for the host", "train.py(41): train"}));
  CHECK(page["card"] == R"js([["Change", "Evidence", "Example"], true])js"_json);
  CHECK(page["isInView"] == true);
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("breakdown page: a stall is listed with its evidence, and left out of the chart" *
          needs_browser()) {
  const Scratch scratch;
  std::string table = details_columns() + ",Step Id\n";
  for (int step = 1; step <= 12; ++step) {
    const int start = (step * 200) + (step > 5 ? 50'000 : 0);
    table += fmt::format("A,Add,AI_CORE,{},90,0,48,{}\nB,Mul,AI_CORE,{},90,0,48,{}\n", start, step,
                         start + 100 + (step == 5 ? 50'000 : 0), step);
  }
  const PageRun made({write_file(scratch / "kernel_details.csv", table)});
  CHECK(
      in_browser(made.page, R"js(
    return [cells("#stalls .bar-row")[0].slice(0, 2), cells("#breakdown .bar-row:has(.strong)")[0].slice(0, 2),
      hover(one("#iterations .plot"), 4.5 / 12).at(-1), texts("#iterations .folded")])js") ==
      R"js([["At 890 µs, in step 5Next kernel: Mul", "50.01 ms"], ["Computing", "180 µs"], "stall 50.01 ms (99.6%)",
              ["A column that reaches the top is cut there."]])js"_json);
}

TEST_CASE("breakdown page: no page shows Infinity, NaN or undefined" * needs_browser()) {
  const std::vector<std::pair<std::string, std::vector<Strings>>> cases{
      {"train_ascend_pt",
       {{}, {"--from=6ms", "--to=9ms"}, {"--from=1s"}, {"--op=nothing"}, {"--side=host", "--step=2"}}},
      {"server", {{}, {"--from=3ms", "--to=3001us"}}},
      {"gpu/train.pt.trace.json", {{}, {"--min-duration=1s"}}},
      {"model-cases/zero_time.json", {{}}},
      {"model-cases/ranges_only.json", {{}}},
      {"kernel-faults/communication-only", {{}}},
      {"capture-faults/graph_hidden_ascend_pt", {{}}},
      {"sn0.log", {{}}}};
  for (const auto& [input, filters] : cases) {
    for (Strings arguments : filters) {
      arguments.push_back(source_file("fixtures/" + input));
      INFO(Json(arguments).dump());
      CHECK(in_browser(PageRun(arguments).page, broken_figures_script) == Json::array());
    }
  }
}

TEST_CASE("breakdown page: a window of a real capture whose launches lie outside it has no broken figure" *
          doctest::skip(needs_samples().data || needs_browser().data)) {
  const PageRun made({sample("captures/job-level1/rank0_ascend_pt"), "--from=3ms", "--to=4ms"});
  CHECK(in_browser(made.page, broken_figures_script) == Json::array());
}

}  // namespace
}  // namespace ada::test
