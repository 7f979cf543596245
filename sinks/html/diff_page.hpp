#pragma once

#include <string>
#include <string_view>

#include "sinks/tables/json_views.hpp"

namespace ada {

// The page of a comparison. `diff` is what `diff --json` prints.
std::string diff_page(std::string_view title, const Json& diff);

}  // namespace ada
