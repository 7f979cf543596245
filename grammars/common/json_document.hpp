#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string_view>

namespace ada {

// For files of settings, which have a few kilobytes. An object takes quadratic time in its keys.
inline constexpr std::size_t largest_json = 256 << 10;

// One whole JSON document, with or without a BOM. Throws a ContentError that names the line and the cause.
nlohmann::ordered_json parse_json(std::string_view bytes);

}  // namespace ada
