#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <utility>

#include "tests/support/browser.hpp"
#include "tests/support/ge_log.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

// The page of a job, and of several in one folder.
namespace ada::test {
namespace {

Json on_job_page(const Path& folder, const std::string& script) {
  const Scratch scratch;
  REQUIRE(run({"-q", folder, "-o", scratch.path()}).status == 0);
  REQUIRE(run({"merge", scratch.path()}).status == 0);
  return in_browser(scratch / "job_report.html", script);
}

doctest::skip needs_browser_and_samples() {
  return doctest::skip(needs_samples().data || needs_browser().data);
}

TEST_CASE("job page: a search finds a rank by its number" * needs_browser()) {
  std::string log;
  for (int rank = 0; rank < 1300; ++rank)
    log += labelled(fmt::format("{}: ", rank), GeLog().span("Add", "Tiling", 0, microsecond + rank).dump());
  const Scratch scratch;
  write_file(scratch / "logs/node12.log", log);
  CHECK(on_job_page(scratch / "logs", R"js(
    return ["1203", "rank 7", "12"].map((query) => {
      type("#ranks input", query);
      return [texts("#ranks td")[0], texts("#ranks [role=status]")[0]];
    }).concat(texts("#ranks .glossary strong")))js") ==
        R"([["1203", "1 of 1 row"], ["7", "1 of 1 row"], ["12", "10 of 1,300 rows"], "busy"])"_json);
}

TEST_CASE("job page: the tiles name the headline's culprit and figure" * needs_browser_and_samples()) {
  for (const auto& [folder, culprit] :
       {std::pair{"captures/job-pipeline", "stage 1"}, {"faults/captures/twice_slow", "rank 2"}}) {
    Json page = on_job_page(sample(folder), R"js(
      const [culprit, cost] = texts(".tile strong");
      // The headline gives a stage's figure as 400.8 ms against 231.1 ms.
      const headline = texts("#job-verdict h2")[0].toLowerCase();
      return [culprit, headline.includes(culprit), headline.includes(cost) || cost === "169.7 ms", await layoutFaults([400])])js");
    CHECK(page == Json::array({culprit, true, true, Json::array()}));
  }
}

TEST_CASE("job page: a late starter is not drawn as the faster rank, and its figure has a row" *
          needs_browser_and_samples()) {
  Json page = on_job_page(sample("captures/job-level0"), R"js(
    const end = (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, 1).data.findLastIndex((value) => value > 0) >> 2;
    const [late, early] = [1, 0].map((rank) => one(`canvas[data-rank="${rank}"]`));
    return [end(late) - end(early), hover(late)[1], hover(early)[1], cells("#straggler tbody tr")[0], texts("#straggler .glossary strong")])js");
  CHECK(
      page ==
      R"([0, "started later 15.65 ms", "computing 8.827 ms", ["before its first task", "0 ns", "15.65 ms", "+15.65 ms"],
                    ["not_issued", "queued", "launched"]])"_json);
}

TEST_CASE("job page: a pipeline's stages, and a scale of links that holds in either theme" *
          needs_browser_and_samples()) {
  Json page = on_job_page(sample("captures/job-pipeline"), R"js(
    const alphas = one("#links .heat-scale").style.background.match(/rgba?\(.*?\)/g).map((colour) => Number(colour.match(/[\d.]+/g)[3] ?? 1));
    return [all("#stages .bar-row").map((row) => hover(row).map((line) => line.split(/ \d/)[0])), texts("#stages .bar-row .name"),
            alphas, /darker/.test(one("#links").textContent), await accessibilityFaults()])js");
  CHECK(
      page[0][1] ==
      R"(["stage", "computing", "bubble: waiting for another stage", "waiting", "other communication", "idle"])"_json);
  CHECK(page[1] == Json::array({"stage 0 (ranks 0, 1)", "stage 1 (ranks 2, 3)"}));
  CHECK(page[2] == Json::array({0.15, 1}));
  CHECK(page[3] == false);
  CHECK(page[4] == Json::array());
}

TEST_CASE("job page: it is titled by its folder, and leads to the blamed rank's page" * needs_browser()) {
  const Scratch scratch;
  std::filesystem::copy(fixture("jobs/slow"), scratch / "it's #1", std::filesystem::copy_options::recursive);
  const std::string script = R"js(
    return [texts("h1")[0], texts(".rank-page")[0], all("a").map((link) => link.getAttribute("href"))[0] ?? null,
            all("#ranks a").length, await accessibilityFaults()])js";
  const Json without = on_job_page(scratch / "it's #1", script);
  CHECK(without[0] == "Job: it's #1");
  CHECK(without[1] == fmt::format("To make the page of rank 2: ada-pa '{}/it'\\''s #1/rank2' --reporter html",
                                  scratch.path().string()));
  CHECK(without[3] == 0);

  REQUIRE(run({"-q", scratch.path(), "-o", scratch / "out", "--reporter=html"}).status == 0);
  REQUIRE(run({"merge", scratch / "out"}).status == 0);
  const Json with = in_browser(scratch / "out/job_report.html", script);
  CHECK(with[1] == "Open the page of rank 2");
  CHECK(with[2].get<std::string>().starts_with("./it's%20%231/rank2/"));
  CHECK(with[3] == 4);
  CHECK(with[4] == Json::array());
}

TEST_CASE("job page: ranks that wait inside kernels are drawn as waiting" * needs_browser()) {
  CHECK(on_job_page(fixture("job-cases/moe_job"), R"js(
    return [[2, 0].map((rank) => hover(one(`canvas[data-rank="${rank}"]`)).slice(1, 3)),
            cells("#straggler tbody tr").slice(0, 2), cells("#ranks tbody tr")[0].includes("880 µs")])js") ==
        R"json([[["computing 7.2 ms", "exchanges (waiting inside kernels) 880 µs"],
                 ["computing 2.4 ms", "exchanges (waiting inside kernels) 5.68 ms"]],
                [["computing", "2.4 ms", "7.2 ms", "+4.8 ms"],
                 ["exchanges (waiting inside kernels)", "5.68 ms", "880 µs", "-4.8 ms"]], true])json"_json);
}

TEST_CASE("job page: of many rounds it keeps the bad one and the latest, and counts all" * needs_browser()) {
  const Scratch scratch;
  for (int round = 1; round <= 35; ++round) {
    for (const int rank : {0, 1}) {
      const int computing = round == 2 && rank == 1 ? 900 : 100;
      const int start = round * 10'000;
      write_file(scratch / fmt::format("job/rank{}_{}_ascend_pt/kernel_details.csv", rank, start),
                 details_columns() + '\n' + add_row(std::to_string(start), std::to_string(computing)));
    }
  }
  const Json page = on_job_page(scratch / "job", R"js(
    return [texts("#jobs h2")[0], texts("#jobs button").slice(0, 2), all("#jobs button").length, texts("#jobs .folded")[0].slice(0, 22)])js");
  CHECK(page == R"(["35 jobs, rounds or roles", ["round 2", "round 5"], 32, "3 of them are left out"])"_json);
}

TEST_CASE("job page: it asks why a rank is late only if the verdict blames it, and says whose ops it lacks" *
          needs_browser_and_samples()) {
  CHECK(on_job_page(sample("captures/job-level1"),
                    R"js(return [texts("#straggler h2")[0], one("#straggler details").open])js") ==
        R"(["Rank 1 against rank 0", false])"_json);
  CHECK(on_job_page(sample("captures/job-pipeline"), R"js(return texts("#ops header .note")[0])js") ==
        "This lacks ranks 1, 3, where no ops were recorded.");
}

TEST_CASE("job page: roles are listed with their verdicts, and shown one at a time" *
          needs_browser_and_samples()) {
  Json page = on_job_page(sample("faults/captures/roles"), R"js(
    const culprits = Object.fromEntries(all("#jobs button").map((button) => {
      button.click();
      return [button.textContent, [texts(".tile strong")[0], button.nextSibling.nextSibling.textContent === texts("#job-verdict h2")[0]]];
    }));
    return [culprits, [...await accessibilityFaults(), ...await layoutFaults()]])js");
  CHECK(page == R"([{"actor_update": ["rank 1", true], "rollout": ["rank 0", true]}, []])"_json);
}

}  // namespace
}  // namespace ada::test
