#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "pipeline/formats/format.hpp"

namespace ada {

// An input, and where its reports go.
struct Task {
  Input input;
  bool is_named = false;  // by the user, rather than found in a folder
  std::string name;       // its path below the folder that all inputs share
  std::filesystem::path folder;
  std::string id;  // the subfolder and stem of its reports, which no other task has
};

// Mirrors the inputs' folders in the output folder, and keeps their reports' names apart.
class Placement {
 public:
  // `paths` are as the user gave them. Without `output`, reports go beside their inputs.
  Placement(std::span<const std::string> paths, std::optional<std::filesystem::path> output);

  // Fills in all but `is_named`. May be called again for more inputs.
  void place(std::span<Task> tasks);

  // Makes `folder` the one that all inputs share.
  void rebase(const std::filesystem::path& folder) { base_ = absolute(folder); }
  // Below the folder that all inputs share; empty for a path outside it.
  [[nodiscard]] std::filesystem::path relative(const std::filesystem::path& path) const;
  // With no dots or trailing slash. Links stay, as they are the names that the user knows.
  [[nodiscard]] std::filesystem::path absolute(const std::filesystem::path& path) const;

 private:
  [[nodiscard]] std::filesystem::path home_of(const Input& input) const;

  std::filesystem::path working_folder_;
  std::filesystem::path base_;
  std::optional<std::filesystem::path> output_;
  std::set<std::string> taken_;
};

}  // namespace ada
