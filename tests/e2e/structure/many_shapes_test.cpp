#include <fmt/format.h>

#include "tests/e2e/capture/made_capture.hpp"

namespace ada::test {
namespace {

// There are more of these than the parser keeps keys for, and than the booking keeps sums for.
constexpr int shape_count = 20'000;

// Each shape runs twice for 1 µs. The first one then runs once more, for a second.
std::string table_of_many_shapes() {
  const std::string long_core(200, 'V');
  std::string table =
      "Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types,Input Formats,"
      "Output Shapes,Output Data Types,Output Formats\n";
  for (int row = 0; row <= 2 * shape_count; ++row) {
    table += fmt::format("m,MatMulV2,{0},{1},{2},\"{3},8;8,8\",DT_BF16;DT_BF16,ND;ND,\"{3},8\",DT_BF16,ND\n",
                         long_core, 1'000'001 + row, row < 2 * shape_count ? 1 : 1'000'000,
                         1 + (row % shape_count));
  }
  return table;
}

TEST_CASE("each of very many shapes keeps its own calls, also one that is rare at first") {
  const Scratch folder;
  const CaptureRun run(write_file(folder / "kernel_details.csv", table_of_many_shapes()));
  const auto efficiency = read_csv(run.out / "efficiency.csv");
  Strings counts(shape_count, "2");
  counts.front() = "3";
  CHECK(column(efficiency, "count") == counts);
  CHECK(column(efficiency, "input_shapes").back() == "20000,8;8,8");
  CHECK(column(efficiency, "flops").back() == "2560000");
  CHECK(contains(run.said(), "MatMulV2 [1, 8] [8, 8], with 96%"));
}

}  // namespace
}  // namespace ada::test
