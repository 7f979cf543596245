#pragma once

#include <nlohmann/json.hpp>

#include <string_view>
#include <vector>

#include "tests/support/files.hpp"

namespace ada::test {

using Json = nlohmann::json;

Json read_json(const Path& path);

// One value a line, as --json prints them.
std::vector<Json> json_lines(std::string_view text);

}  // namespace ada::test
