#pragma once

#include <filesystem>
#include <vector>

#include "core/model/error.hpp"

namespace ada {

struct LogSearch {
  std::vector<std::filesystem::path> files;  // sorted
  std::filesystem::path operator_profile;    // the first OPPROF_* folder, which is not searched
  std::vector<Error> failures;               // folders that could not be read
};

// The files at any depth of a folder that may be GE logs: not reports, weights, hidden files or a vendor
// capture's own. Links are followed unless they lead back into what is searched anyway.
LogSearch search_for_logs(const std::filesystem::path& root);

}  // namespace ada
