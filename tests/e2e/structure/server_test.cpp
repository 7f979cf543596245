#include <algorithm>
#include <set>

#include "tests/e2e/capture/made_capture.hpp"
#include "tests/e2e/structure/made_server.hpp"
#include "tests/sinks/tables/query_database.hpp"
#include "tests/support/kernel_table.hpp"

namespace ada::test {
namespace {

MadeServer prefill_and_decodes() { return MadeServer({{512, 1}, {1, 1}, {1, 1}, {1, 1}}); }

Json structure_json(int iterations, int partial, const std::string& basis, const Json& layers) {
  return {{"iterations", iterations}, {"partial", partial}, {"basis", basis}, {"layers", layers}};
}

TEST_CASE("a server's iterations and layers are found from its kernel table alone") {
  const CaptureRun run(prefill_and_decodes().path(), {"--no-timeline", "--peak-tflops=100"});
  CHECK(run.json["structure"] == structure_json(4, 0, "repetition", 3));
  CHECK(run.rows("iterations.csv") ==
        Strings{"1,prefill,512,1001000,3800,2800,0,1000,0", "2,decode,1,1004800,3800,2800,0,1000,0",
                "3,decode,1,1008600,3800,2800,0,1000,0", "4,decode,1,1012400,2800,2800,0,0,0"});
  CHECK(run.rows("layer.csv").size() == 8);
  CHECK(run.rows("layer.csv").at(1) == "forward,1,MatMulV2,\"1,1024;3072,1024\",100,0.125");
  // 2 · 512 · 1024 · 8192 operations in 100 µs.
  CHECK(std::ranges::count(
            run.rows("efficiency.csv"),
            "MatMulV2,\"512,1024;8192,1024\",DT_BF16,3,300,8589934592,85.899,0.859,26214400,262.144") == 1);
}

TEST_CASE("an iteration has no rate if most of its matmuls have none") {
  // The prefill's matmuls are faster than this peak, and those of a decode are not.
  const CaptureRun run(prefill_and_decodes().path(), {"--no-timeline", "--peak-tflops=1"});
  const Json& kinds = run.json["tables"]["iteration_kinds"];
  REQUIRE(kinds.size() == 2);
  for (const Json& kind : kinds) CHECK(kind["tflops"].is_null() == (kind["kind"] == "prefill"));
}

TEST_CASE("a server's verdict begins with its iterations, and says what the host did in a decode") {
  const MadeServer server = prefill_and_decodes();
  const CaptureRun run(server.path());
  const std::string text = run.json["verdict"]["text"];
  CHECK(text.starts_with("1 prefill and 3 decodes (3 layers)"));
  CHECK(contains(text, "A decode of 1 token takes 3.8 ms (median"));
  CHECK(contains(run.finding("decode_waits"), "666.7 µs per decode"));
  CHECK(contains(run.finding("decode_waits"), "schedule"));
}

TEST_CASE("decodes that ran without a graph are named, with the batch that a graph would need") {
  const MadeServer::Batch replayed{.tokens = 1, .requests = 1, .is_replayed = true};
  const MadeServer::Batch eager{.tokens = 4, .requests = 4};
  const MadeServer::Batch slow_eager{.tokens = 4, .requests = 4, .slow_attention = 3100};
  const CaptureRun run(MadeServer({{512, 1}, replayed, replayed, slow_eager, replayed, replayed}).path());
  CHECK(run.finding("eager_iterations") ==
        "1 of 5 decodes ran without a graph; the first is iteration 4. They take a mean of 6.8 ms, against "
        "3.55 ms with a graph.");
  CHECK(run.action("eager_iterations") == "Capture graphs for up to 4 tokens");
  const CaptureRun all_eager(MadeServer({{512, 1}, eager, eager, slow_eager, eager, eager}).path());
  CHECK_FALSE(contains(all_eager.json.dump(), "eager_iterations"));
}

TEST_CASE("a layer that is much slower than the others is named") {
  const MadeServer::Batch decode{.tokens = 1, .requests = 1, .slow_attention = 900};
  const CaptureRun run(MadeServer({{512, 1}, decode, decode, decode}).path());
  CHECK(run.finding("odd_layers") ==
        "In the median decode, layer 1 (counted from 0) computes for 1.6 ms. The median layer takes 800 µs.");
  CHECK_FALSE(contains(CaptureRun(prefill_and_decodes().path()).json.dump(), "odd_layers"));
}

TEST_CASE("--step and a window pick iterations where there are no steps") {
  const MadeServer server = prefill_and_decodes();
  const CaptureRun picked(server.path(), {"--step=2-3"});
  CHECK(column(read_csv(picked.out / "iterations.csv"), "iteration") == Strings{"2", "3"});
  CHECK(picked.json["spans"] == 2 * 28);
  CHECK(CaptureRun(server.path(), {"--step=3-9"}).json["spans"] == 2 * 28);
  CHECK(CaptureRun(server.path(), {"--from=1ms", "--to=8ms"}).rows("iterations.csv").size() == 1);
  CHECK(contains(CaptureRun(server.path(), {"--step=9"}).result.err, "from 1 to 4"));
}

TEST_CASE("a server's ranges give its iterations and their kinds") {
  const MadeServer server({{40, 4, "execute_context_1(37)_generation_3(3)"},
                           {64, 2, "step[EXTEND bs=2 toks=64]"},
                           {4, 4, "execute_model"}});
  const CaptureRun run(server.path());
  CHECK(run.json["structure"] == structure_json(3, 0, "ranges", 3));
  CHECK(column(read_csv(run.out / "iterations.csv"), "kind") == Strings{"mixed", "prefill", "decode"});
  const CaptureRun without_shapes(server.path() / "ASCEND_PROFILER_OUTPUT/trace_view.json");
  CHECK(column(read_csv(without_shapes.out / "iterations.csv"), "tokens") == Strings{"40", "64", ""});
}

TEST_CASE("--iteration-at names a host span or a kernel") {
  const MadeServer server = prefill_and_decodes();
  for (const std::string pattern : {"^schedule$", "^GatherV2$", "^aclnnGather"}) {
    CAPTURE(pattern);
    CHECK(CaptureRun(server.path(), {"--iteration-at", pattern}).json["structure"] ==
          structure_json(4, 0, "option", 3));
  }
  const CaptureRun unmatched(server.path(), {"--iteration-at=nothing", "--reporter=iterations"});
  CHECK(unmatched.json["structure"] == structure_json(0, 0, "none", 3));
  CHECK(contains(unmatched.json["verdict"]["text"].get<std::string>(), "--iteration-at matches no"));
  CHECK(contains(unmatched.result.err, "iterations.csv is not written"));
}

TEST_CASE("the model's tables and the timeline's are in the database") {
  const CaptureRun run(prefill_and_decodes().path(), {"--reporter=sqlite"});
  Path database;
  for (const Json& file : run.json["files"]) {
    if (file.get<std::string>().ends_with(".sqlite")) database = run.out / file.get<std::string>();
  }
  for (const std::string table : {"iterations", "iteration_kinds", "parts", "layer", "families", "efficiency",
                                  "device_time", "free_time"}) {
    CAPTURE(table);
    CHECK_FALSE(query_database(database, "SELECT * FROM " + table).empty());
  }
}

TEST_CASE("a capture's text fits a screen, and says how to see the rest") {
  const Scratch out;
  const std::string text = run({made_capture(), "-o", out.path()}).out;
  CHECK(lines(text).size() <= 52);
  CHECK(contains(text, "--all-tables shows"));
  CHECK_FALSE(contains(text, "By family"));
  CHECK(contains(run({made_capture(), "-o", out.path(), "--all-tables"}).out, "By family"));
}

TEST_CASE("piped tables never cut different names to the same text") {
  const Scratch folder;
  std::string table = details_columns() + '\n';
  for (const char letter : {'a', 'b', 'c'})
    table += kernel_row("k", std::string(90, 'X') + letter + std::string(90, 'Y'), "AI_CORE",
                        std::to_string(10 * letter), "10");
  const Path input = write_file(folder / "kernel_details.csv", table);
  for (const std::string width : {"COLUMNS", "COLUMNS=60"}) {
    std::set<std::string> rows;
    for (const std::string& line : lines(run({input}, {.env = {width}}).out)) {
      if (line.starts_with("  XXX")) rows.insert(line);
    }
    CHECK(rows.size() == 3);
  }
}

}  // namespace
}  // namespace ada::test
