#include "pipeline/discovery/paths.hpp"

#include <algorithm>
#include <fstream>

namespace ada {

namespace fs = std::filesystem;

bool is_compressed(const fs::path& file) { return file.extension() == ".gz" || file.extension() == ".zst"; }

fs::path uncompressed_name(const fs::path& file) {
  return is_compressed(file) ? file.stem() : file.filename();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string beginning_of(const fs::path& file) {
  if (std::error_code means_no; !fs::is_regular_file(file, means_no)) return {};
  std::string text(8192, '\0');
  std::ifstream stream(file, std::ios::binary);
  text.resize(static_cast<std::size_t>(stream.read(text.data(), std::ssize(text)).gcount()));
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
