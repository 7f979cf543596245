#include "pipeline/discovery/placement.hpp"

#include <algorithm>

#include "pipeline/discovery/paths.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

// Also if its labelled ranks would take another's stem: train.log beside train_rank0.log.
bool has_name_clash(const std::multiset<std::string>& stems, const std::string& stem) {
  const std::string ranked = stem + "_rank";
  const auto is_rank = [&](const std::string& other) {
    return other.find_first_not_of("0123456789", ranked.size()) == std::string::npos;
  };
  return stems.count(stem) > 1 ||
         std::any_of(stems.lower_bound(ranked + '0'), stems.lower_bound(ranked + ':'), is_rank);
}

}  // namespace

Placement::Placement(std::span<const std::string> paths, std::optional<fs::path> output)
    : output_(std::move(output)) {
  std::error_code reported_on_reading;
  working_folder_ = fs::current_path(reported_on_reading);
  std::optional<fs::path> base;
  for (const std::string& path : paths) {
    if (path == "-") continue;
    const bool is_folder = fs::is_directory(path, reported_on_reading);
    const fs::path folder = is_folder ? absolute(path) : absolute(path).parent_path();
    if (!base) base = folder;
    while (!is_within(folder, *base)) base = base->has_relative_path() ? base->parent_path() : fs::path();
  }
  base_ = base.value_or(working_folder_);
}

void Placement::place(std::span<Task> tasks) {
  std::multiset<std::string> stems;
  std::multiset<std::string> homes_of_fixed_names;
  for (const Task& task : tasks) {
    stems.insert(home_of(task.input) / task.input.stem);
    if (task.input.format->has_fixed_report_names) homes_of_fixed_names.insert(home_of(task.input));
  }
  for (Task& task : tasks) {
    Input& input = task.input;
    const fs::path home = home_of(input);
    const std::string whole_name = input.path == "-" ? input.stem : absolute(input.path).filename().string();
    if (has_name_clash(stems, home / input.stem) || taken_.contains(home / input.stem))
      input.stem = whole_name;
    while (!taken_.insert(home / input.stem).second) input.stem += '_';

    const fs::path name = input.path == "-" ? fs::path() : relative(input.path);
    task.name = name.empty() ? whole_name : name.string();
    task.id = home / input.stem;
    task.folder = input.default_output;
    if (output_) task.folder = home.empty() ? *output_ : *output_ / home;

    if (input.format->has_fixed_report_names && homes_of_fixed_names.count(home) > 1)
      task.folder /= input.stem;
  }
}

fs::path Placement::relative(const fs::path& path) const {
  const fs::path whole = absolute(path);
  return whole != base_ && is_within(whole, base_) ? whole.lexically_relative(base_) : fs::path();
}

fs::path Placement::absolute(const fs::path& path) const {
  const fs::path whole = (working_folder_ / path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

// Tells report folders apart: within the output folder if there is one.
fs::path Placement::home_of(const Input& input) const {
  if (!output_) return absolute(input.default_output);
  return input.path == "-" ? fs::path() : relative(input.path).parent_path();
}

}  // namespace ada
