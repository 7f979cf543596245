#pragma once

#include <nlohmann/json.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "sinks/tables/json_views.hpp"

namespace ada {

struct JobOnPage {
  Json data;  // what `merge --json` prints of it, and its rows of ranks, steps, links and ops
  std::vector<Table> tables;
};

// The page of a folder's jobs, such as its rounds or roles. Of many, it keeps the last job and those whose
// verdicts have the largest costs.
class JobsPage {
 public:
  // In order of their start.
  void add(JobOnPage job);
  // There is a job. `folder` is the name of that of the inputs, and may be empty.
  [[nodiscard]] std::string html(const std::string& folder) const;

 private:
  struct Item {
    JobOnPage job;
    std::size_t number = 0;  // from 1
    double cost = 0;
  };

  std::vector<Item> items_;  // the last job first, then the costliest, and of equals the latest
};

}  // namespace ada
