#pragma once

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>

#include "core/model/notes.hpp"
#include "core/model/problems.hpp"
#include "stages/compare/op_changes.hpp"
#include "stages/reduce/ranking.hpp"

// Results as JSON, for --json and the web page. docs/reference/json.md describes the keys.
namespace ada {

using Json = nlohmann::ordered_json;

// On one line. Bytes that are not UTF-8 become U+FFFD, and no control character stays raw.
std::string json_text(const Json& value);

// Microseconds by phase, for the phases that took time.
Json json_of(const PhaseTimes& phases);
Json json_of(const Problems& problems);
Json json_of(const std::vector<Finding>& findings);
// An array with an object for each of the first `top` rows.
Json json_of(const Table& table, std::size_t top);
Json json_of(const Verdict& verdict);
Json json_of(const Ranking& ranking);
Json json_of(std::span<const OpChange> op_changes);

}  // namespace ada
