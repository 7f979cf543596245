#pragma once

#include "core/model/error.hpp"
#include "pipeline/discovery/placement.hpp"

namespace ada {

// What the paths on a command line come to.
struct Plan {
  std::vector<Task> tasks;      // by name, with rank2 before rank10
  std::vector<Error> failures;  // of the search
};

// Searches the folders among `paths`. An input that several paths lead to is taken once.
Plan make_plan(std::span<const std::string> paths, const std::optional<std::filesystem::path>& output);

// The paths in a file with one a line, or with a NUL after each; "-" is standard input.
std::vector<std::string> read_path_list(const std::filesystem::path& list);

}  // namespace ada
