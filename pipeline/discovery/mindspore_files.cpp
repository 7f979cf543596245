#include "pipeline/discovery/mindspore_files.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "grammars/common/quantities.hpp"
#include "pipeline/discovery/paths.hpp"
#include "sinks/output/vendor_named_file.hpp"

namespace ada::mindspore {

namespace fs = std::filesystem;

namespace {

constexpr int deepest_search = 8;

struct Search {
  std::initializer_list<std::string_view> prefixes;
  std::vector<fs::path> files;
  std::set<fs::path> visited;  // canonical, as links may lead to a folder again

  void visit(const fs::path& folder, int levels_left) {
    const fs::path place = folder.empty() ? "." : folder;
    std::error_code failure;
    if (!visited.insert(fs::canonical(place, failure)).second) return;
    std::set<std::pair<bool, fs::path>> subfolders;  // links last
    for (const fs::directory_entry& entry : entries_of(place, failure)) {
      const std::string name = entry.path().filename();
      std::error_code reported_on_reading;
      if (!entry.is_directory(reported_on_reading)) {
        if (is_wanted(name)) files.push_back(folder / name);
      } else if (levels_left > 0 && may_hold_files(name)) {
        subfolders.emplace(entry.is_symlink(reported_on_reading), folder / name);
      }
    }
    for (const auto& [is_link, subfolder] : subfolders) {
      if (!is_link || !leads_above(subfolder, place)) visit(subfolder, levels_left - 1);
    }
  }

  [[nodiscard]] bool is_wanted(std::string_view name) const {
    return !name.ends_with(".done") &&
           std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
  }

  static bool may_hold_files(std::string_view name) {
    return !name.starts_with('.') && !name.ends_with("_ascend_pt") && name != own_folder_in({}).native();
  }

  static bool leads_above(const fs::path& link, const fs::path& folder) {
    std::error_code leads_nowhere;
    return is_within(fs::canonical(folder, leads_nowhere), fs::canonical(link, leads_nowhere));
  }
};

std::vector<fs::path> search(const fs::path& root, std::initializer_list<std::string_view> prefixes,
                             int levels) {
  Search search{.prefixes = prefixes};
  search.visit(root, levels);
  std::ranges::sort(search.files);
  return std::move(search.files);
}

}  // namespace

std::vector<fs::path> job_files(const fs::path& folder, std::string_view prefix) {
  const std::vector<fs::path> files = search(folder, {prefix}, 0);
  return files.empty() ? search(folder / "data", {prefix}, 0) : files;
}

std::vector<fs::path> files_below(const fs::path& root, std::initializer_list<std::string_view> prefixes) {
  return search(root, prefixes, deepest_search);
}

std::optional<std::string> name_between(const fs::path& file, std::string_view prefix,
                                        std::string_view suffix) {
  const std::string name = uncompressed_name(file);
  if (name.size() <= prefix.size() + suffix.size() || !name.starts_with(prefix) || !name.ends_with(suffix))
    return std::nullopt;
  return name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
}

std::optional<int> number_in(std::string_view text) {
  const std::optional<std::int64_t> number = parse_count(text);
  if (!number || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace ada::mindspore
