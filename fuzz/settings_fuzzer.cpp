#include <nlohmann/json.hpp>

#include "fuzz/harness.hpp"
#include "grammars/common/json_document.hpp"
#include "stages/settings/forecast.hpp"

void ada::fuzz::try_bytes(std::string_view bytes) {
  profiler::forecast(profiler::resolve(parse_json(bytes)));
}
