// The figures published for real recordings: from the stand-ins (fixtures/README.md), and from two samples.
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

using Numbers = std::vector<double>;

// The reports of a log's first dump.
class Converted {
 public:
  explicit Converted(const Path& log, const std::string& reporter = "basic") : stem_(log.stem()) {
    const Result result = run({log, "-o", out_.path(), "--strict", "--reporter=" + reporter});
    REQUIRE_MESSAGE(result.status == 0, result.err);
  }

  [[nodiscard]] const Path& folder() const { return out_.path(); }
  [[nodiscard]] Json events() const { return read_json(out_ / (stem_ + "_tracing_0.json"))["traceEvents"]; }

  [[nodiscard]] Numbers traced(std::string_view name) const {
    Numbers durations;
    for (const Json& event : events()) {
      if (event["name"] == name) durations.push_back(event["dur"]);
    }
    return durations;
  }

  [[nodiscard]] Strings op_stat(std::string_view op, std::string_view event) const {
    Strings durations;
    for (const Strings& row : read_csv(out_ / (stem_ + "_op_stat_0.csv"))) {
      if (row[0] == op && row[1] == event) durations.push_back(row[2]);
    }
    return durations;
  }

  // count, avg(us), total(us), w-percent
  [[nodiscard]] Strings summary(std::string_view event) const {
    for (const Strings& row : read_csv(out_ / (stem_ + "_summary_0.csv"))) {
      if (row[0] == event) return {row.begin() + 1, row.end()};
    }
    return {};
  }

 private:
  Scratch out_;
  std::string stem_;
};

std::string stand_in_for_sn2() {
  constexpr int spans = 24'862;
  GeLog log;
  int count = 0;
  const auto add = [&](std::string_view op, std::string_view event, Nanos length) {
    const Nanos start = count++ * millisecond;
    log.span(op, event, start, start + length);
  };
  for (const Nanos length : {114'090, 69'826, 43'023, 40'215})
    add("GatherV2", "AclCompileAndExecute", length);
  for (const Nanos length : {35'266, 24'663, 22'501}) add("MatMul", "Tiling", length);
  while (count < spans) add("Add", "AclCompileAndExecute", 30'000 + count);
  return log.dump();
}

}  // namespace

TEST_CASE("sn0 has its published figures") {
  const Converted sn0(fixture("sn0.log"));
  CHECK(sn0.events().size() == 12);
  CHECK(sn0.traced("[GatherV2]@[ConstPrepare]") == Numbers{12.36});
  CHECK(sn0.traced("[UpdateShape]") == Numbers{2.55, 1.67});
  CHECK(sn0.traced("[rtKernelLaunch]") == Numbers{18.53, 21.19});
  CHECK(sn0.summary("[ConstPrepare]") == Strings{"2", "10.475", "20.95", "0.17679324894514767"});
  CHECK(sn0.summary("[UpdateShape]").at(1) == "2.11");
  CHECK(sn0.summary("[rtKernelLaunch]").at(1) == "19.86");
  CHECK(sn0.summary("[OpExecute]").at(3) == "1.0");
  CHECK(sn0.op_stat("[GatherV2]", "[UpdateShape]") == Strings{"2.55"});
  CHECK(sn0.op_stat("[GatherV2]", "[Tiling]") == Strings{"20.32"});
  CHECK(sn0.op_stat("[Mul]", "[Tiling]") == Strings{"20.12"});
}

TEST_CASE("sn1 gives two sets of reports") {
  CHECK(list_files(Converted(fixture("sn1.log")).folder()) ==
        Strings{"sn1_op_stat_0.csv", "sn1_op_stat_1.csv", "sn1_summary_0.csv", "sn1_summary_1.csv",
                "sn1_tracing_0.json", "sn1_tracing_1.json"});
}

TEST_CASE("sn2 has its published figures") {
  const Scratch scratch;
  const Converted sn2(write_file(scratch / "sn2.log", stand_in_for_sn2()));
  CHECK(sn2.events().size() == 24'862);
  CHECK(sn2.traced("[GatherV2]@[AclCompileAndExecute]") == Numbers{114.09, 69.826, 43.023, 40.215});
  CHECK(sn2.traced("[MatMul]@[Tiling]") == Numbers{35.266, 24.663, 22.501});
}

TEST_CASE("sn3 has its published figures") {
  const Converted sn3(fixture("sn3.log"));
  CHECK(sn3.op_stat("[Transpose]", "[AclMatchStaticOpModel]") == Strings{"1.594"});
  CHECK(sn3.op_stat("[trans_TransData_85]", "[InferShape]") == Strings{"12.891"});
  CHECK(sn3.op_stat("[Identity]", "[Tiling]") == Strings{"18.289"});
}

TEST_CASE("sn4 has its published figures") {
  const Converted sn4(fixture("sn4.log"));
  CHECK(sn4.summary("[AclCompileAndExecute]").at(3) == "1.0");
  CHECK(sn4.summary("[OpExecute]").at(3) == "0.5");
  CHECK(sn4.traced("[Tiling]") == Numbers{14.875, 0.875});
  CHECK(sn4.traced("[AtomicClean]@[Tiling]") == Numbers{0.875});
}

TEST_CASE("a real ACL log, whose parents follow their children" * needs_samples()) {
  const Converted acl(sample("ge/real/pytorch_acl.log"));
  CHECK(acl.events().size() == 19);
  CHECK(acl.events()[0]["name"] == "[AsStrided]@[AclCompileAndExecute]");
  CHECK(acl.op_stat("[AsStrided]", "[AclCompileAndExecute]") == Strings{"85674.77", "72.13"});
  CHECK(acl.op_stat("[AsStrided]", "[AclBuildOpModel]") == Strings{"64629.85"});
  CHECK(acl.op_stat("[AxpyV2]", "[AclExecuteAsync]") == Strings{"34.01"});
  CHECK(acl.summary("[AclCompileAndExecute]").at(2) == "85792.45");
}

TEST_CASE("a real executor log, and its executions by type" * needs_samples()) {
  const Converted executor(sample("ge/real/pytorch_ns.log"), "single-op");
  CHECK(executor.summary("[Execute]").at(2) == "397.9");
  const Rows by_type = read_csv(executor.folder() / "single-op/pytorch_ns_single_op_summary_0.csv");
  CHECK(column(by_type, "execution_type") == Strings{"aicore_single_op", "subgraph", "all"});
  CHECK(column(by_type, "count") == Strings{"6", "1", "7"});
  CHECK(column(by_type, "total(us)") == Strings{"282.21", "115.69", "397.9"});
}

}  // namespace ada::test
