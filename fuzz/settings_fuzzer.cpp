#include <nlohmann/json.hpp>

#include "fuzz/harness.hpp"
#include "grammars/json_document.hpp"
#include "stages/profiler_forecast.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) {
  profiler::forecast(profiler::resolve(parse_json(bytes)));
}
