#include "pipeline/formats/capture/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/model/error.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "grammars/capture/kernel_table.hpp"
#include "pipeline/discovery/folder_walk.hpp"
#include "pipeline/discovery/paths.hpp"

namespace ada::capture {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_level = 8;

bool has_table_header(const fs::path& path) {
  try {
    return starts_like_table(beginning_of(path));
  } catch (const Error&) {
    return false;  // reading it as a log gives the message
  }
}

// All slices, and the newest table that is not one.
FoundTable pick(std::span<const fs::path> files, const fs::path& home) {
  FoundTable table{.home = home};
  std::set<int> slices;
  for (const fs::path& file : std::views::reverse(files)) {
    const std::optional<TableName> name = parse_table_name(file.filename().native());
    if (!name) continue;
    if (!name->is_summary && !table.files.empty()) break;  // it repeats the slices' rows
    table.files.push_back(file);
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

std::vector<FoundTable> tables_below(const fs::path& root) {
  std::vector<FoundTable> tables;
  std::set<std::string> warnings;
  const auto is_export = [](const fs::path& path) {
    return std::ranges::count(export_folders, path.filename().native()) > 0;
  };
  const Walk walk = walk_folders(root, [&](FolderListing& folder) {
    if (folder.depth == deepest_level && !std::exchange(folder.subfolders, {}).empty())
      warnings.insert(fmt::format("folders more than {} levels deep were not searched", deepest_level));
    if (const auto exported = std::ranges::find_if(folder.subfolders, is_export);
        exported != folder.subfolders.end()) {
      folder.subfolders = {fs::path(*exported)};
      return;
    }
    FoundTable table = pick(
        folder.files, folder.depth > 0 && is_export(folder.path) ? folder.path.parent_path() : folder.path);
    if (!table.files.empty()) tables.push_back(std::move(table));
  });
  for (const Error& failure : walk.failures) warnings.insert(failure.what());
  if (!tables.empty()) std::ranges::move(warnings, std::back_inserter(tables.front().warnings));
  return tables;
}

}  // namespace

std::vector<FoundTable> find_tables(const fs::path& path) {
  if (std::error_code means_no; fs::is_directory(path, means_no)) return tables_below(path);
  if (!parse_table_name(uncompressed_name(path).native()) && !has_table_header(path)) return {};
  return {{.files = {path}, .home = path.parent_path()}};
}

}  // namespace ada::capture
