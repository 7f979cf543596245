#include <fmt/core.h>

#include <memory>
#include <string>

#include "stages/structure/structure.hpp"
#include "tests/e2e/html/made_capture.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/support.hpp"

// The sections of a capture's page that show the model.
namespace ada::test {
namespace {

// The second of three steps is a prefill, and the others are decodes.
void add_served_model(MadeCapture& capture) {
  using enum structure::Family;
  Nanos start = capture.add_step(second, 200 * microsecond, IterationKind::decode);
  start = capture.add_step(start, 600 * microsecond, IterationKind::prefill);
  capture.add_step(start, 200 * microsecond, IterationKind::decode);
  capture.breakdown->has_steps = false;
  auto model = std::make_shared<structure::Structure>(capture.space.budget());
  capture.work->structure = model;
  model->basis = structure::Basis::repetition;
  model->layers = 36;
  model->layer = {{"forward", "RmsNorm", "32,1024", norm, microsecond},
                  {"forward", "<b>MatMul", "32,1024;1024,1024", matmul, 3 * microsecond},
                  {"backward", "RmsNorm", "4096,1024", norm, 9 * microsecond}};
  const std::vector<structure::Efficiency> rates{
      {"MatMul", "4096,1024;1024,1024", "BF16", matmul, 2, 2 * millisecond, 1e11, {}, 400},
      {"PagedAttention", "32,1024", "BF16", attention, 1, millisecond, {}, {}, 400},
      {"QuantMatmul", "32,1024;1024,1024", "INT8", matmul, 1, millisecond, 4e11, {}, 800}};
  for (const structure::Efficiency& rate : rates) model->efficiency.push_back(rate);
  capture.work->device_time = {
      {"backward", "Net/MLP/Linear", "aten::mm", "", "", 4, 500 * microsecond},
      {"forward", "Net/MLP/Linear", "aten::linear", "", "a.py(1): f", 1, 200 * microsecond},
      {"optimizer", "", "aten::add_", "", "", 1, 150 * microsecond},
      {"forward", "Net/MLP/Linear", "aten::linear", "", "a.py(2): f", 1, 100 * microsecond},
      {"forward", "Net/Norm", "aten::pow", "", "", 1, 50 * microsecond}};
}

TEST_CASE("model page: iterations by kind, the median layer, modules and TFLOPS" * needs_browser()) {
  MadeCapture capture;
  add_served_model(capture);
  Json page = in_browser(capture.summarised_page(), R"js(
    const rows = (id) => cells(`#${id} .bar-row`).map((row) => row.slice(0, 3).join("|"));
    const width = (node) => parseFloat(node.style.width);
    const pressed = () => texts(":is(#breakdown, #iterations) [aria-pressed=true]");
    const seen = { kinds: texts("#iterations .views button"), decode: [...pressed(), ...rows("iterations")],
      layer: [...texts("#layer h2, #layer header .note, #layer h3").slice(0, 3), ...rows("layer")], modules: rows("modules"),
      passes: hover(one("#modules .bar-row")).slice(1), rates: rows("rates"),
      bars: all("#rates .rate").map((rate) => [...rate.children].map(width)),
      sideBySide: one("#rates").offsetTop === one("#layer").offsetTop };
    await clickAt(all("#iterations .bar-row")[1]);
    seen.chosen = texts(".view, .gap-place");
    withText("#layer button", "backward").click();
    seen.backward = rows("layer");
    withText("#iterations button", "1 prefill").click();
    seen.prefill = [...pressed(), texts("#breakdown h3")[0], one("#layer .plot").checkVisibility()];
    withText("#breakdown button", "per decode").click();
    seen.again = [...pressed(), one("#layer .plot").checkVisibility()];
    withText("#modules button", "Norm").focus();
    await press("Enter");
    seen.opened = [focused(), rows("modules")[6]];
    await press("Escape");
    seen.faults = [...await accessibilityFaults(), ...await layoutFaults()];
    return seen)js");
  CHECK(page["kinds"] == Json::array({"1 prefill", "2 decodes"}));
  CHECK(page["decode"] == Json::array({"per decode", "2 decodes", "decode 1|700 µs|", "decode 3|700 µs|"}));
  CHECK(page["chosen"] == R"(["1.8 ms to 2.5 ms.", "gap 1 of 1 by length in decode 3"])"_json);
  CHECK(
      page["layer"] ==
      R"(["The median layer of a decode", "A forward pass on this device has 36 layers. The layer of other kinds of iteration is not known.", "2 kernels in 4 µs, in the order in which they run",
      "1. <b>MatMul32,1024;1024,1024|3 µs|75%", "0. RmsNorm32,1024|1 µs|25%"])"_json);
  CHECK(page["backward"] == Json::array({"0. RmsNorm4096,1024|9 µs|100%"}));
  CHECK(page["prefill"] == R"(["per prefill", "1 prefill", "Mean time per prefill: 1.1 ms", false])"_json);
  CHECK(page["again"] == R"(["per decode", "2 decodes", true])"_json);
  CHECK(page["modules"] == R"(["Net|850 µs|85%", "MLP|800 µs|80%", "Linear|800 µs|80%", "aten::mm|500 µs|50%",
      "aten::linear|300 µs|30%", "Norm|50 µs|5.0%", "aten::add_|150 µs|15%"])"_json);
  CHECK(page["passes"] ==
        R"js(["850 µs in 7 kernels", "forward 350 µs (41%)", "backward 500 µs (59%)"])js"_json);
  CHECK(page["opened"] == R"(["Norm", "aten::pow|50 µs|5.0%"])"_json);
  CHECK(
      page["rates"] ==
      R"(["MatMul, 2 ms4096,1024;1024,1024|100 TFLOPS|25%", "QuantMatmul, 1 ms32,1024;1024,1024|400 TFLOPS|50%"])"_json);
  CHECK(page["bars"] == "[[50, 12.5], [100, 50]]"_json);
  CHECK(page["sideBySide"] == true);
  CHECK(page["faults"] == Json::array());
}

TEST_CASE("model page: a real pipeline stage shows its layer and its slow matmul" *
          doctest::skip(needs_samples().data || needs_browser().data)) {
  const Scratch scratch;
  REQUIRE(run({"--reporter=html", sample("captures/job-pipeline/rank_2_ascend_pt"), "-o", scratch.path()})
              .status == 0);
  CHECK(in_browser(scratch / "kernel_details_report_0.html", R"js(
    return [texts("#layer header .note, #layer .views button"), cells("#rates .bar-row")[1].slice(0, 3),
            await layoutFaults()])js") ==
        R"([["A forward pass on this device has 14 layers.", "forward", "backward"],
            ["MatMulV3, 36.82 ms4096,151936;151936,1024", "69.2 TFLOPS", "26%"], []])"_json);
}

TEST_CASE("model page: any number of iterations and modules fits, with the slowest and the sums" *
          needs_browser()) {
  MadeCapture capture;
  add_served_model(capture);
  for (StepNumber number = 4; number < 5002; ++number) {
    const Nanos duration = (number == 3333 ? 2100 : 700) * microsecond;
    capture.breakdown->iterations[0]->push_back(
        {.number = number, .duration = duration, .time = {.free = duration}, .kind = IterationKind::decode});
  }
  capture.work->device_time.clear();
  for (int i = 0; i < 20'000; ++i)
    capture.work->device_time.push_back(
        {"forward", fmt::format("Net/M{}", i), "aten::mm", "", "", 1, microsecond});
  const Path file = capture.summarised_page();
  CHECK(read_file(file).size() < 400'000);
  Json page = in_browser(file, R"js(
    while (withText("#modules button", "others")) withText("#modules button", "others").click();
    const rows = cells("#modules .bar-row").map((row) => row.slice(0, 2));
    return [texts("#iterations .slowest-iteration, #iterations .folded"), rows[0], rows.length, rows.at(-1)])js");
  CHECK(page == R"([["The slowest is decode 3333: 2.1 ms. Show it in the timeline",
      "Each column is the longest of 5 in a row, of 5,000 in all."], ["Net", "20 ms"], 501, ["others, too small for this page", "19.5 ms"]])"_json);
}

}  // namespace
}  // namespace ada::test
