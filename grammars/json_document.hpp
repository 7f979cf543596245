#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

namespace ada {

// One whole JSON document, with or without a BOM. Throws a ContentError that names the line and the cause.
nlohmann::ordered_json parse_json(std::string_view bytes);

}  // namespace ada
