#include "stages/settings/forecast.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a forecast names the setting that a file or column needs") {
  const auto expected = [](std::string_view options, std::string_view key) -> std::string {
    for (const profiler::Expectation& item :
         profiler::forecast(profiler::resolve(profiler::Json::parse(options)))) {
      if (item.key != key) continue;
      if (!item.is_expected) return "maybe";
      return *item.is_expected ? "yes" : item.note;
    }
    return "absent";
  };
  CHECK(expected("{}", "kernel_details") == "yes");
  CHECK(expected("{}", "step_id") == "maybe");
  CHECK(expected("{}", "op_types") == "needs profiler_level Level1 or Level2");
  CHECK(expected("{}", "output_folder") == "absent");
  CHECK(expected(R"({"profiler_level": "Level1"})", "utilisation") == "yes");
  CHECK(expected(R"({"experimental_config": {"profiler_level": "Level1"}})", "utilisation") ==
        "needs aic_metrics, such as PipeUtilization");
  CHECK(expected(R"({"export_type": "db"})", "kernel_details") == "needs text in export_type");
}

}  // namespace ada::test
