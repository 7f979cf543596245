#include "pipeline/mindspore_files.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

#include "grammars/quantities.hpp"

namespace ada::mindspore {

namespace fs = std::filesystem;

std::vector<fs::path> files_in(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> files;
  std::error_code failure;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const fs::path name = entry->path().filename();
    std::error_code reported_on_reading;
    if (name.native().starts_with(prefix) && !entry->is_directory(reported_on_reading))
      files.push_back(folder / name);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> files_in_or_under(const fs::path& folder, std::string_view subfolder,
                                        std::string_view prefix) {
  std::vector<fs::path> files = files_in(folder, prefix);
  std::erase_if(files, [](const fs::path& file) { return file.extension() == ".done"; });
  return files.empty() && !subfolder.empty() ? files_in_or_under(folder / subfolder, {}, prefix) : files;
}

std::string unpacked_name(const fs::path& file) {
  return file.extension() == ".gz" || file.extension() == ".zst" ? file.stem() : file.filename();
}

std::optional<std::string> name_between(const fs::path& file, std::string_view prefix,
                                        std::string_view suffix) {
  const std::string name = unpacked_name(file);
  if (name.size() <= prefix.size() + suffix.size() || !name.starts_with(prefix) || !name.ends_with(suffix))
    return std::nullopt;
  return name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
}

std::optional<int> number_in(std::string_view text) {
  const std::optional<std::int64_t> number = parse_count(text);
  if (!number || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*number);
}

std::string beginning_of(const fs::path& file) {
  std::error_code failure;
  if (!fs::is_regular_file(file, failure)) return {};  // reading a pipe would use it up
  std::string text(4096, '\0');
  std::ifstream stream(file, std::ios::binary);
  text.resize(static_cast<std::size_t>(stream.read(text.data(), std::ssize(text)).gcount()));
  return text;
}

}  // namespace ada::mindspore
