#include "pipeline/formats/capture/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/model/error.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "pipeline/discovery/paths.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_level = 8;
constexpr std::size_t most_tables = 100'000;

bool has_table_header(const fs::path& path) {
  try {
    return starts_like_table(beginning_of(path));
  } catch (const Error&) {
    return false;  // reading it as a log gives the message
  }
}

// All slices, and the newest table that is not one.
FoundTable pick(std::span<const fs::directory_entry> entries, const fs::path& home) {
  FoundTable table{.home = home};
  std::set<int> slices;
  for (const fs::directory_entry& entry : std::views::reverse(entries)) {
    const std::optional<TableName> name = parse_table_name(entry.path().filename().native());
    if (std::error_code means_no; !name || entry.is_directory(means_no)) continue;
    if (!name->is_summary && !table.files.empty()) break;  // it repeats the slices' rows
    table.files.push_back(entry.path());
    if (!name->slice) break;
    if (!slices.insert(*name->slice).second && table.warnings.empty()) {
      table.warnings.push_back(
          fmt::format("there is more than one slice {}, so two exports are probably counted together; move "
                      "the older one away",
                      *name->slice));
    }
  }
  return table;
}

class Search {
 public:
  std::vector<FoundTable> run(const fs::path& folder) && {
    visit(folder, folder, 0);
    if (!tables_.empty()) std::ranges::move(warnings_, std::back_inserter(tables_.front().warnings));
    return std::move(tables_);
  }

 private:
  void visit(const fs::path& folder, const fs::path& home, int level) {  // NOLINT(misc-no-recursion)
    if (level > deepest_level) {
      warnings_.insert(fmt::format("folders more than {} levels deep were not searched", deepest_level));
      return;
    }
    if (tables_.size() >= most_tables) {
      warnings_.insert(fmt::format("the search ended after {} tables", most_tables));
      return;
    }
    std::error_code failure;
    if (!visited_.insert(fs::canonical(folder, failure)).second) return;  // links may lead here again
    for (const std::string_view name : export_folders) {
      if (!fs::is_directory(folder / name, failure)) continue;
      visit(folder / name, folder, level + 1);
      return;
    }
    const std::vector<fs::directory_entry> entries = entries_of(folder, failure);
    if (failure) warnings_.insert(file_error("search", folder, failure.value()).what());
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_directory(failure)) visit(entry.path(), entry.path(), level + 1);
    }
    if (FoundTable table = pick(entries, home); !table.files.empty()) tables_.push_back(std::move(table));
  }

  std::vector<FoundTable> tables_;
  std::set<fs::path> visited_;
  std::set<std::string> warnings_;
};

}  // namespace

std::vector<FoundTable> find_tables(const fs::path& path) {
  if (std::error_code means_no; fs::is_directory(path, means_no)) return Search().run(path);
  if (!parse_table_name(uncompressed_name(path).native()) && !has_table_header(path)) return {};
  return {{.files = {path}, .home = path.parent_path()}};
}

}  // namespace ada::capture
