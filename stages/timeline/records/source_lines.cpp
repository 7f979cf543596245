#include "stages/timeline/records/source_lines.hpp"

#include "grammars/common/torch_names.hpp"

namespace ada {

SourceLines::SourceLines(const std::set<std::string, std::less<>>& files) {
  for (const std::string_view file : files) {
    for (std::string_view end = file;; end.remove_prefix(end.find('/') + 1)) {
      ++by_ending_.try_emplace(end, MatchingFiles{file}).first->second.count;
      if (end.find('/') == std::string_view::npos) break;
    }
  }
}

SourceLines::MatchingFiles SourceLines::ending_in(std::string_view end) const {
  const auto found = by_ending_.find(end);
  return found == by_ending_.end() ? MatchingFiles{} : found->second;
}

std::string SourceLines::line_of(std::string_view frame) const {
  const std::string_view written = torch::file_of_frame(frame);
  const MatchingFiles files = ending_in(written);
  if (files.count == 0 || written.empty()) return {};

  const std::string_view path = files.count > 1 ? written : files.first;
  std::string_view shown = path.substr(path.rfind('/') + 1);
  while (shown.size() < path.size() && ending_in(shown).count > 1)
    shown = path.substr(path.substr(0, path.size() - shown.size() - 1).rfind('/') + 1);
  return std::string(shown).append(frame.substr(written.size()));
}

}  // namespace ada
