#include "grammars/capture/kernel_table.hpp"

#include "core/model/error.hpp"
#include "grammars/capture/gc_record.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "stages/tasks/task_index.hpp"
#include "tests/support/kernel_table.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

using capture::Field;

constexpr const char* shape_columns =
    ",Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats";
constexpr const char* base_cells = "Add0,Add,AI_CORE,1695115378710248,498.4,0,48";
constexpr const char* shape_cells =
    R"(,"""2,8193;2;2""",INT32;INT64;INT64,FORMAT_ND;FORMAT_ND;FORMAT_ND,"""2,8192""",INT32,FORMAT_ND)";

// A header with one row.
class Sample {
 public:
  Sample(const std::string& header, std::string row)
      : layout_(capture::Layout::find(header).value()),
        row_(std::move(row)),
        rows_(row_, ',') {  // NOLINT(*-optional-access)
    REQUIRE(rows_.next());
    REQUIRE(rows_.fits(layout_.header().names.size()));
  }

  std::string operator[](Field field) const { return std::string(layout_.text(rows_, field)); }

  void check_base(const std::string& name, int groups) const {
    const Sample& row = *this;
    CHECK(Strings{row[Field::name], row[Field::type], row[Field::core]} == Strings{name, "Add", "AI_CORE"});
    CHECK(csv::parse_micros(row[Field::start]) == 1695115378710248000);
    CHECK(csv::parse_micros(row[Field::duration]) == 498400);
    CHECK(Strings{row[Field::wait], row[Field::blocks]} == Strings{"0", "48"});
    const std::array optional{layout_.has(Field::step), layout_.has(Field::input_shapes),
                              layout_.utilisation().has_value()};
    CHECK(2 + std::ranges::count(optional, true) == groups);
  }

  void check_shapes() const {
    const Sample& row = *this;
    CHECK(Strings{row[Field::input_shapes], row[Field::input_types], row[Field::input_formats],
                  row[Field::output_shapes], row[Field::output_types], row[Field::output_formats]} ==
          Strings{"2,8193;2;2", "INT32;INT64;INT64", "FORMAT_ND;FORMAT_ND;FORMAT_ND", "2,8192", "INT32",
                  "FORMAT_ND"});
  }

  void check_utilisation(std::string_view names, std::string_view values, const Strings& pipes) const {
    const auto first = static_cast<std::ptrdiff_t>(layout_.utilisation().value_or(0));
    CHECK(Strings(layout_.header().names.begin() + first, layout_.header().names.end()) == split(names, ','));
    CHECK(Strings(rows_.cells().begin() + first, rows_.cells().end()) == split(values, ','));
    Strings found;
    for (const capture::PipeColumn& column : layout_.pipes()) found.push_back(column.pipe);
    CHECK(found == pipes);
  }

  [[nodiscard]] std::string device(int capture_device) const {
    StepIndex steps;
    TaskIndex index("NPU", capture_device, steps);
    const std::optional<std::int64_t> number = csv::parse_integer(layout_.text(rows_, Field::device));
    index.add_place({.device = number ? std::optional(static_cast<int>(*number)) : std::nullopt});
    return std::string(index.labels[index.places.front().device]);
  }

 private:
  capture::Layout layout_;
  std::string row_;
  csv::Rows rows_;
};

TEST_CASE("kernel header H1: a missing column is refused by name") {
  CHECK_THROWS_WITH_AS(
      capture::Layout::find("Name,Type,Accelerator Core,Duration(us),Wait Time(us),Block Dim"),
      R"x(the header lacks the column "Start Time(us)" (or "Task Start Time(us)"))x", ContentError);
}

TEST_CASE("kernel header H2: the required columns alone") {
  const Sample row(details_columns(), base_cells);
  row.check_base("Add0", 2);
  CHECK(row.device(0) == "0");
  CHECK(row.device(3) == "3");
  CHECK(row[Field::step] + row[Field::input_shapes] + row[Field::stream] + row[Field::model] == "");
}

TEST_CASE("kernel header H3: a step, and msprof's name for the start") {
  const Sample row(
      "Step Id,Name,Type,Accelerator Core,Task Start Time(us),Duration(us),Wait Time(us),Block Dim",
      "1,Ad0,Add,AI_CORE,1695115378710248,498.4,0,48");
  row.check_base("Ad0", 3);
  CHECK(row[Field::step] == "1");
  CHECK(row.device(0) == "0");
}

TEST_CASE("kernel header H4: the row's device wins over the capture's") {
  const Sample row("Device_id," + summary_columns(), std::string("0,") + base_cells);
  row.check_base("Add0", 2);
  CHECK(row.device(1) == "0");
}

TEST_CASE("kernel headers H5 and H6: shapes") {
  const Sample details("Step Id," + details_columns() + shape_columns,
                       std::string("1,") + base_cells + shape_cells);
  details.check_base("Add0", 4);
  details.check_shapes();
  CHECK(details[Field::step] == "1");
  const Sample summary("Device_id," + summary_columns() + shape_columns,
                       std::string("0,") + base_cells + shape_cells);
  summary.check_base("Add0", 3);
  summary.check_shapes();
  CHECK(summary.device(1) == "0");
}

TEST_CASE("kernel headers H7 and H8: utilisation") {
  const auto check = [](const std::string& names, const std::string& values, const Strings& pipes) {
    const Sample row("Step Id," + details_columns() + shape_columns + ',' + names,
                     std::string("1,") + base_cells + shape_cells + ',' + values);
    row.check_base("Add0", 5);
    row.check_shapes();
    row.check_utilisation(names, values, pipes);
  };
  check(
      "aicore_time(us),total_cycles,vec_time(us),vec_ratio,mac_time(us),mac_ratio,scalar_time(us),scalar_"
      "ratio,"
      "mte1_time(us),mte1_ratio,mte2_time(us),mte2_ratio,mte3_time(us),mte3_ratio,icache_miss_rate,memory_"
      "bound,"
      "cube_utilization(%)",
      "364.64,11668432,62.096,0.17,0.0,0.0,0.851,0.002,0.0,0.0,327.665,0.899,354.137,0.971,0.005,5.288,0",
      {"vec", "mac", "scalar", "mte1", "mte2", "mte3"});
  check(
      "aicore_time(us),total_cycles,mac_fp16_ratio,mac_int8_ratio,vec_fp32_ratio,vec_fp16_ratio,vec_int32_"
      "ratio,"
      "vec_misc_ratio,cube_fops,vector_fops",
      "361.76,11576412,0.0,0.0,0.0,0.156,0.0,0.001,0.0,154601472.0", {});
}

TEST_CASE("kernel header: aliases, and shapes only as a full set") {
  const Sample row("Step ID," + details_columns() + ",Block Num,Input Shapes",
                   std::string("7,") + base_cells + ",20,8");
  CHECK(Strings{row[Field::step], row[Field::blocks], row[Field::input_shapes]} == Strings{"7", "20", ""});
  CHECK(capture::pipe_of_column("AIC_mac_exe_ratio") == "aic_mac");
}

TEST_CASE("kernel names: files") {
  for (const char* name : {"kernel_details.csv", "op_summary_1.csv", "op_summary.csv",
                           "op_summary_0_1_20230818142801.csv", "op_summary_slice_10_20230919172304.csv"})
    CHECK(capture::parse_table_name(name));
  for (const char* name : {"Kernel_details.csv", "op_summary_123456789012345.csv",
                           "op_summary_slice_100_1.csv", "op_summary_1.csv.bak", "op_statistic_1.csv"})
    CHECK_FALSE(capture::parse_table_name(name));
}

TEST_CASE("kernel names: the type of a kernel that has none") {
  for (const Strings& pair : Rows{{"aclnnMm_MatMulCommon_MatMulV2", "MatMulV2"},
                                  {"trans_TransData_12", "TransData"},
                                  {"Conv2D14", "Conv2D"},
                                  {"LpNormReduceV2315", "LpNormReduceV2"},
                                  {"Conv2DBackpropFilter10_MemSet", "MemSet"},
                                  {"hcom_allReduce__868_0_1", "hcom_allReduce_"},
                                  {"Default/net/Add-op7", "Add"},
                                  {"123", "kernel"},
                                  {"", "kernel"}}) {
    CHECK(capture::type_from_name(pair[0]) == pair[1]);
  }
}

TEST_CASE("gc record: three little-endian words, and no partial record") {
  const std::string zeros(7, '\0');
  const std::string record = "\1" + zeros + "\2" + zeros + "\3" + zeros;
  CHECK(gc::parse_records(record + record.substr(0, 23)) == std::vector<gc::Record>{{1, 2, 3}});
}

TEST_CASE("gc record: the host's log") {
  const std::string_view log =
      "[Device0]\ncntvct: 1\n[Host]\r\ncntvct_diff: 3\r\ncntvct: 2\r\nclock_monotonic_raw = 4";
  CHECK(gc::host_value(log, "cntvct") == 2);
  CHECK(gc::host_value(log, "clock_monotonic_raw") == 4);
  CHECK_FALSE(gc::host_value(log, "other"));
}

}  // namespace
}  // namespace ada::test
