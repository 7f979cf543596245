#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ada::test {

using Path = std::filesystem::path;
using Strings = std::vector<std::string>;
using Rows = std::vector<Strings>;

// A new empty folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

// Throws if it cannot be read.
std::string read_file(const Path& path);

// Both make missing folders, and return `path`.
Path write_file(const Path& path, std::string_view content);
Path append_file(const Path& path, std::string_view content);

// Every file below `folder`, relative and sorted. Empty if there is no such folder. Hidden files count, but
// not ada-pa's receipts, which depend on the inputs' paths and times.
Strings list_files(const Path& folder);

// The same names, each with its content.
std::map<std::string, std::string> read_files(const Path& folder);

// A separator at the very end starts no further piece.
Strings split(std::string_view text, char separator);
inline Strings lines(std::string_view text) { return split(text, '\n'); }

// RFC 4180. The header is row 0.
Rows parse_csv(std::string_view text);
inline Rows read_csv(const Path& path) { return parse_csv(read_file(path)); }

// The cells under the header `name`. Throws if there is none.
Strings column(const Rows& rows, std::string_view name);

// In the repository, in fixtures/, and in $ADA_PA_SAMPLES (see needs_samples()).
Path source_file(const Path& name);
Path fixture(const Path& name);
Path sample(const Path& name);

}  // namespace ada::test
