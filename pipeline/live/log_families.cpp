#include "pipeline/live/log_families.hpp"

#include <string>
#include <vector>

#include "core/text/hash.hpp"
#include "pipeline/discovery/paths.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

// Each way to take a number or a date off the end of `name`, the shortest rest first.
std::vector<std::string> without_rotation_suffix(const std::string& name) {
  std::vector<std::string> rests;
  for (std::size_t at = name.find_last_not_of("0123456789.-_") + 1; at + 1 < name.size(); ++at) {
    if (at > 0 && (name[at] == '.' || name[at] == '-')) rests.push_back(name.substr(0, at));
  }
  return rests;
}

// The names that a log may have had before it was rotated.
std::vector<std::string> names_before_rotation(const fs::path& log) {
  const fs::path name = uncompressed_name(log);
  std::vector<std::string> names = without_rotation_suffix(name);
  for (const std::string& stem : without_rotation_suffix(name.stem()))
    names.push_back(stem + name.extension().string());
  return names;
}

}  // namespace

bool LogFamilies::add(const fs::path& log) {
  const std::uint64_t own = hash_of(log.native());
  by_name_.try_emplace(hash_of(log.filename().native()), own);
  return by_path_.try_emplace(own, own).second;
}

LogFamilies::Membership LogFamilies::join(const fs::path& log, std::optional<std::uint64_t> former) {
  const auto join = [&](std::uint64_t family, bool is_rotated) {
    by_path_[hash_of(log.native())] = family;
    return Membership{family, is_rotated};
  };
  for (const std::string& name : names_before_rotation(log)) {
    if (const auto family = family_near(log.parent_path(), name)) return join(*family, true);
  }
  if (is_compressed(log)) {
    const auto plain = by_path_.find(hash_of((log.parent_path() / log.stem()).native()));
    if (plain != by_path_.end()) return join(plain->second, true);
  }
  if (former) return join(*former, false);
  // train.log.1 and train.log.2.gz belong together while there is no train.log; workerlog.0 and .1 do not.
  const fs::path name = uncompressed_name(log);
  const std::vector<std::string> rests = without_rotation_suffix(name);
  const bool had_extension = !rests.empty() && fs::path(rests.front()).has_extension();
  return join(hash_of((log.parent_path() / (had_extension ? rests.front() : name.string())).native()), false);
}

// Rotated files stay beside their log, or go to a folder below it or elsewhere.
std::optional<std::uint64_t> LogFamilies::family_near(const fs::path& folder, const fs::path& name) const {
  for (const fs::path& place : {folder, folder.parent_path()}) {
    if (const auto found = by_path_.find(hash_of((place / name).native())); found != by_path_.end())
      return found->second;
  }
  const auto found = by_name_.find(hash_of(name.native()));
  return found == by_name_.end() ? std::nullopt : std::optional(by_path_.at(found->second));
}

}  // namespace ada
