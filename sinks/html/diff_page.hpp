#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sinks/tables/json_views.hpp"

namespace ada {

// The page of a comparison. `diff` is what `diff --json` prints. Each of `tables` has names, and the columns
// before_us, after_us and change_us.
std::string diff_page(std::string_view title, const Json& diff, std::span<const Table> tables = {});

}  // namespace ada
