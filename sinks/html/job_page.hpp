#pragma once

#include <nlohmann/json.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "sinks/tables/json_views.hpp"

namespace ada {

// The page of a folder's jobs, such as its rounds or roles. Of many, it keeps the last job and those whose
// verdicts have the largest costs.
class JobsPage {
 public:
  // In order of their start. `job` is what `merge --json` prints, with more rows and the tables.
  void add(Json job);
  // There is a job. `folder` is the name of that of the inputs, and may be empty.
  [[nodiscard]] std::string html(const std::string& folder) const;

 private:
  struct Item {
    Json job;
    std::size_t number = 0;  // from 1
    double cost = 0;
  };

  std::vector<Item> items_;  // the last job first, then the costliest, and of equals the latest
};

}  // namespace ada
