#pragma once

#include <nlohmann/json.hpp>

#include <span>
#include <string>
#include <vector>

#include "sinks/tables/json_views.hpp"

namespace ada {

struct JobOnPage {
  std::string name;  // empty if it is the only one
  Json data;         // what `merge --json` prints of it, and its rows of ranks, steps, links and ops
  std::vector<Table> tables;
};

// The page of a folder's jobs, such as its rounds or roles. They come in order of their start, and there is
// one at least.
std::string page_of_jobs(std::span<const JobOnPage> jobs);

}  // namespace ada
