#include "stages/settings/settings.hpp"

#include "core/model/error.hpp"
#include "stages/settings/forecast.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

profiler::Settings resolved(std::string_view text, std::string_view name = "profiler_config.json") {
  return profiler::resolve(profiler::Json::parse(text), name);
}

}  // namespace

TEST_CASE("a reset names the value that was given and the rule") {
  const profiler::Settings settings = resolved(R"({"aic_metrics": "Memory"})", "options.json");
  CHECK(settings.origin == profiler::Origin::options);
  REQUIRE(settings.changes.size() == 1);
  CHECK(settings.changes[0].given.value().dump() == R"("Memory")");
  CHECK(contains(settings.changes[0].reason, "Level0 collects no metrics"));
}

TEST_CASE("an activity that is no string spoils the edit, and true is a number") {
  CHECK_THROWS_AS(resolved(R"({"activities": ["CPU", 1]})"), ContentError);
  const profiler::Settings settings = resolved(R"({"warmup": true, "start_step": true})");
  CHECK(settings.changes.empty());
  CHECK(settings.warnings.empty());
}

TEST_CASE("MindSpore's settings are not judged by torch_npu's rules") {
  const std::string text =
      R"({"start_step":2,"stop_step":5,"aic_metrics":-1,"profiler_level":0,"activities":0})";
  const profiler::Settings settings = resolved(text);
  CHECK(settings.origin == profiler::Origin::mindspore);
  CHECK(settings.effective.dump() == text);
  CHECK(settings.changes.empty());
  CHECK(settings.warnings.size() == 1);
  CHECK(profiler::forecast(settings).empty());
  CHECK(contains(resolved(R"({"start_step": -1, "stop_step": -1})").warnings.back(), "never starts"));
  CHECK(resolved(R"({"stop_step": 5, "active": 2})").origin == profiler::Origin::config);
}

}  // namespace ada::test
