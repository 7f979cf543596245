#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ada::capture {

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
  std::map<std::string_view, std::vector<std::string_view>> by_name_;
};

}  // namespace ada::capture
