#include "pipeline/discovery/mindspore_files.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <limits>

#include "grammars/common/quantities.hpp"
#include "pipeline/discovery/folder_walk.hpp"
#include "pipeline/discovery/paths.hpp"
#include "sinks/output/report_files.hpp"

namespace ada::mindspore {

namespace fs = std::filesystem;

namespace {

std::vector<fs::path> search(const fs::path& root, std::initializer_list<std::string_view> prefixes,
                             bool goes_down) {
  std::vector<fs::path> files;
  walk_folders(root, [&](FolderListing& folder) {
    for (const fs::path& file : folder.files) {
      const std::string name = file.filename();
      const auto begins_name = [&](std::string_view prefix) { return boost::istarts_with(name, prefix); };
      if (!name.ends_with(".done") && std::ranges::any_of(prefixes, begins_name)) files.push_back(file);
    }
    std::erase_if(folder.subfolders, [&](const fs::path& subfolder) {
      return !goes_down || subfolder.native().ends_with("_ascend_pt") ||
             subfolder == own_folder_in(folder.path);
    });
  });
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<fs::path> job_files(const fs::path& folder, std::string_view prefix) {
  const std::vector<fs::path> files = search(folder, {prefix}, false);
  return files.empty() ? search(folder / "data", {prefix}, false) : files;
}

std::vector<fs::path> files_below(const fs::path& root, std::initializer_list<std::string_view> prefixes) {
  return search(root, prefixes, true);
}

bool is_own_folder(const fs::path& folder) {
  return folder.filename() == "profiler" || folder.filename() == "data";
}

std::optional<std::string> name_between(const fs::path& file, std::string_view prefix,
                                        std::string_view suffix) {
  const std::string name = uncompressed_name(file);
  if (name.size() <= prefix.size() + suffix.size() || !boost::istarts_with(name, prefix) ||
      !boost::iends_with(name, suffix))
    return std::nullopt;
  return name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
}

std::optional<int> number_in(std::string_view text) {
  const std::optional<std::int64_t> number = parse_count(text);
  if (!number || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace ada::mindspore
