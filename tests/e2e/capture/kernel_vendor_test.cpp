#include <cmath>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

struct Reports {
  explicit Reports(const Path& input) {
    const Result result = run({sample("kernels" / input), "-o", out.path(), "--json"});
    REQUIRE(result.status == 0);
    json = json_lines(result.out).at(0);
  }

  Scratch out;
  Json json;
};

// `nanoseconds` gives each line's tolerance.
template <class Tolerance>
void check_close(const Rows& ours, const Rows& theirs, const std::string& name, Tolerance nanoseconds) {
  const Strings a = column(ours, name);
  const Strings b = column(theirs, name);
  REQUIRE(a.size() == b.size());
  for (std::size_t line = 0; line < a.size(); ++line) {
    INFO(name, ": ", a[line], " against ", b[line]);
    CHECK(std::abs(std::llround((std::stod(a[line]) - std::stod(b[line])) * 1000)) <= nanoseconds(line));
  }
}

void check_op_statistic(const Path& input, const Path& answer) {
  const Rows ours = read_csv(Reports(input).out / "op_statistic.csv");
  const Rows theirs = read_csv(sample("kernels" / answer));
  CHECK(ours[0] == theirs[0]);
  for (const char* name : {"OP Type", "Core Type", "Count"})
    CHECK(column(ours, name) == column(theirs, name));
  for (const char* name : {"Min Time(us)", "Max Time(us)"})
    check_close(ours, theirs, name, [](std::size_t) { return 0; });
  for (const char* name : {"Avg Time(us)", "Ratio(%)"})
    check_close(ours, theirs, name, [](std::size_t) { return 1; });
  check_close(ours, theirs, "Total Time(us)",
              [&](std::size_t line) { return std::stoi(column(theirs, "Count")[line]); });
}

TEST_CASE("kernel samples: the vendors' op_statistic.csv" * needs_samples()) {
  for (const Path capture :
       {"job-level1/rank0_ascend_pt", "job-level1/rank1_ascend_pt", "single-2026_ascend_pt"})
    check_op_statistic(capture, capture / "ASCEND_PROFILER_OUTPUT/op_statistic.csv");
  const Path prof = "single-2026_ascend_pt/PROF_000001_20260601142437347_00059186NEKMCJOO";
  check_op_statistic(prof, prof / "mindstudio_profiler_output/op_statistic_20260601142441.csv");
  check_op_statistic("msprof-2026", "msprof-2026/mindstudio_profiler_output/op_statistic_20260624165820.csv");
}

TEST_CASE("kernel samples: the vendors' step_trace_time.csv" * needs_samples()) {
  for (const Path capture :
       {"job-level0/rank0_ascend_pt", "job-level0/rank1_ascend_pt", "job-level1/rank0_ascend_pt",
        "job-level1/rank1_ascend_pt", "single-2026_ascend_pt"}) {
    const Path exported = sample("kernels" / capture / "ASCEND_PROFILER_OUTPUT");
    const Rows ours = read_csv(Reports(capture).out / "step_trace_time.csv");
    const Rows theirs = read_csv(exported / "step_trace_time.csv");
    CHECK(ours[0] == Strings(theirs[0].begin(), theirs[0].end() - 1));
    const Strings steps = column(theirs, "Step");
    CHECK(column(ours, "Step") == steps);
    const Strings step_of_row = column(read_csv(exported / "kernel_details.csv"), "Step Id");
    for (const std::string& name : ours[0]) {
      check_close(ours, theirs, name, [&](std::size_t line) {
        return name == "Stage" ? 500 : std::ranges::count(step_of_row, steps[line]);
      });
    }
  }
}

TEST_CASE("kernel samples: excerpts and edited tables" * needs_samples()) {
  for (const auto& [input, spans, skipped] : {std::tuple{"job-2023-excerpt/test_rank_0", 20, 1},
                                              {"job-2023-excerpt/test_rank_1", 22, 0},
                                              {"loose/arithmetic-2023", 591, 0},
                                              {"loose/pipe-excerpt", 29, 0},
                                              {"loose/mixed-header", 20, 1}}) {
    const Reports reports(input);
    CHECK(reports.json["spans"] == spans);
    CHECK(reports.json["records"] == spans + skipped);
  }
}

TEST_CASE("kernel samples: Level0 names give the types that Level1 records" * needs_samples()) {
  const auto top_types = [](const Path& capture) {
    const Reports reports(capture);
    Strings types;
    for (const Json& line : reports.json["tables"]["op_types"])
      types.push_back(line["type"].dump() + line["count"].dump());
    return types;
  };
  CHECK(top_types("job-level0/rank0_ascend_pt") == top_types("job-level1/rank0_ascend_pt"));
}

}  // namespace
}  // namespace ada::test
