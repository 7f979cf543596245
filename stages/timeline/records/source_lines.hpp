#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <set>
#include <string>
#include <string_view>

#include "core/model/names.hpp"

namespace ada {

// Shortens the user's frames to "main.py(350): train", with more of the path only where two files share a
// name.
class SourceLines {
 public:
  // `files` are those of all user frames, and outlive this.
  explicit SourceLines(const std::set<std::string, std::less<>>& files);

  // `frame` may have only the end of its path, as the name of a Python function's span does. Empty if it is
  // in none of the files.
  [[nodiscard]] std::string line_of(std::string_view frame) const;

 private:
  struct MatchingFiles {
    std::string_view first;
    std::size_t count = 0;
  };

  [[nodiscard]] MatchingFiles ending_in(std::string_view end) const;

  boost::unordered_flat_map<std::string_view, MatchingFiles, TextHash> by_ending_;  // of whole folder names
};

}  // namespace ada
