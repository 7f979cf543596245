#include "pipeline/discovery/paths.hpp"

#include <algorithm>

#include "core/model/error.hpp"
#include "pipeline/sources/decompressing_source.hpp"

namespace ada {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string beginning_of(const fs::path& file) {
  if (std::error_code means_no; !fs::is_regular_file(file, means_no)) return {};
  std::string text;
  try {
    FileSource stored(file);
    DecompressingSource source(stored);
    read_piece(source, text, 8192);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): reading it as an input gives the message
  }
  return text;
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder, std::error_code& failure) {
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(folder, failure), end; !failure && at != end; at.increment(failure))
    entries.push_back(*at);
  std::ranges::sort(entries, {}, [](const auto& entry) -> auto& { return entry.path().native(); });
  return entries;
}

}  // namespace ada
