#include "pipeline/discovery/folder_walk.hpp"

#include <algorithm>
#include <deque>
#include <ranges>
#include <span>

#include "pipeline/discovery/paths.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

void fill_listing(FolderListing& folder, std::vector<Error>& failures) {
  std::error_code failure;
  for (const fs::directory_entry& entry : entries_of(folder.path.empty() ? "." : folder.path, failure)) {
    const fs::path name = entry.path().filename();
    if (name.native().starts_with('.')) continue;
    std::error_code means_no;
    (entry.is_directory(means_no) ? folder.subfolders : folder.files).push_back(folder.path / name);
  }
  if (failure && failure != std::errc::no_such_file_or_directory)
    failures.push_back(file_error("search", folder.path, failure.value()));
}

}  // namespace

Walk walk_folders(const fs::path& root, const std::function<void(FolderListing&)>& visit) {
  Walk walk;
  std::error_code reported_on_listing;
  const auto canonical = [&](const fs::path& path) { return fs::canonical(path / ".", reported_on_listing); };
  // Folders go in at the front, and links at the back.
  for (std::deque<FolderListing> waiting{{.path = root}}; !waiting.empty();) {
    FolderListing folder = std::move(waiting.front());
    waiting.pop_front();
    const fs::path place = canonical(folder.path);
    if (!place.empty() && !walk.visited.insert(place).second) continue;
    fill_listing(folder, walk.failures);
    visit(folder);
    const auto links = std::ranges::stable_partition(
        folder.subfolders, [&](const fs::path& path) { return !fs::is_symlink(path, reported_on_listing); });
    for (const fs::path& link : links) {
      const fs::path target = canonical(link);
      if (!is_within(place, target) && !is_within(canonical(root), target))
        waiting.push_back({.path = link, .depth = folder.depth + 1});
    }
    for (const fs::path& subfolder :
         std::span(folder.subfolders.begin(), links.begin()) | std::views::reverse)
      waiting.push_front({.path = subfolder, .depth = folder.depth + 1});
  }
  return walk;
}

}  // namespace ada
