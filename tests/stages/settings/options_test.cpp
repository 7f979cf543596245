#include "stages/settings/options.hpp"

#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("an option keeps a value in the profiler's own form") {
  const auto kept = [](std::string_view name, std::string_view value) {
    const profiler::Option* option = profiler::find_option(profiler::general_options(), name);
    if (option == nullptr) option = profiler::find_option(profiler::experimental_options(), name);
    const auto accepted = option->accept(profiler::Json::parse(value));
    return accepted ? accepted->dump() : "refused";
  };
  CHECK(kept("warmup", "true") == "1");
  CHECK(kept("start_step", "true") == "1");
  CHECK(kept("active", "false") == "refused");
  CHECK(kept("warmup", "1.0") == "refused");
  CHECK(kept("rank_list", "[true, 1, -1, 2]") == "[1,2]");
  CHECK(kept("l2_cache", "1") == "refused");
  CHECK(kept("export_type", R"("db")") == R"(["db"])");
  CHECK(kept("host_sys", R"(["cpu", "gpu"])") == "refused");
  CHECK(kept("aic_metrics", R"("ACL_AICORE_MEMORY_UB")") == R"("MemoryUB")");
  CHECK(kept("activities", R"(["npu", "gpu"])") == R"(["NPU"])");
}

}  // namespace ada::test
