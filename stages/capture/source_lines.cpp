#include "stages/capture/source_lines.hpp"

#include <algorithm>

#include "grammars/capture/timeline_names.hpp"

namespace ada::capture {
namespace {

std::string_view last_part(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// By whole folder names.
bool ends_in(std::string_view path, std::string_view end) {
  return path.ends_with(end) &&
         (path.size() == end.size() || end.starts_with('/') || path[path.size() - end.size() - 1] == '/');
}

}  // namespace

SourceLines::SourceLines(const std::set<std::string, std::less<>>& files) {
  for (const std::string& file : files) by_name_[last_part(file)].push_back(file);
}

std::string SourceLines::line_of(std::string_view frame) const {
  const std::string_view written = file_of_frame(frame);
  const auto namesakes = by_name_.find(last_part(written));
  if (namesakes == by_name_.end()) return {};
  const std::vector<std::string_view>& files = namesakes->second;
  const auto count_ending_in = [&](std::string_view end) {
    return std::ranges::count_if(files, [&](std::string_view file) { return ends_in(file, end); });
  };
  const auto matches = count_ending_in(written);
  if (matches == 0) return {};

  const std::string_view path =
      matches > 1
          ? written
          : *std::ranges::find_if(files, [&](std::string_view file) { return ends_in(file, written); });
  std::string_view shown = last_part(path);
  while (shown.size() < path.size() && count_ending_in(shown) > 1)
    shown = path.substr(path.substr(0, path.size() - shown.size() - 1).rfind('/') + 1);
  return std::string(shown).append(frame.substr(written.size()));
}

}  // namespace ada::capture
