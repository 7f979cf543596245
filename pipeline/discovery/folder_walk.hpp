#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <vector>

#include "core/model/error.hpp"

namespace ada {

// Both lists are sorted, and have nothing hidden.
struct FolderListing {
  std::filesystem::path path;
  int depth = 0;                                  // below the root of the walk
  std::vector<std::filesystem::path> files;       // all but folders, links that lead nowhere too
  std::vector<std::filesystem::path> subfolders;  // a visitor erases those that it does not want
};

struct Walk {
  std::set<std::filesystem::path> visited;  // canonical
  std::vector<Error> failures;              // folders that could not be read
};

// Visits a folder and those below it, each once. Linked folders come last, so that a file is found under its
// own name if it can be. A link that leads upwards is not followed.
Walk walk_folders(const std::filesystem::path& root, const std::function<void(FolderListing&)>& visit);

}  // namespace ada
