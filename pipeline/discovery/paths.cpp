#include "pipeline/discovery/paths.hpp"

#include <algorithm>
#include <array>

#include "core/model/error.hpp"
#include "pipeline/sources/decompressing_source.hpp"

namespace ada {

namespace fs = std::filesystem;

namespace {

// Gives `size` bytes, or all that are left. If the source fails, `text` has the bytes before the fault.
void read_piece(Source& source, std::string& text, std::size_t size) {
  text.clear();
  std::array<char, 8192> buffer{};
  while (text.size() < size) {
    const std::span room = std::span(buffer).first(std::min(buffer.size(), size - text.size()));
    const std::size_t count = source.read(room).value_or(0);
    if (count == 0) return;
    text.append(buffer.data(), count);
  }
}

}  // namespace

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

bool is_compressed_copy(const fs::path& file) {
  constexpr std::size_t piece_size = 64 << 10;
  constexpr int most_pieces = 1024;
  const fs::path original = file.parent_path() / file.stem();
  std::error_code means_no;
  if (!is_compressed(file) || !fs::is_regular_file(file, means_no) ||
      !fs::is_regular_file(original, means_no))
    return false;
  try {
    FileSource plain(original);
    FileSource stored(file);
    DecompressingSource compressed(stored);
    std::string expected;
    std::string found;
    for (int piece = 0; piece < most_pieces; ++piece) {
      read_piece(plain, expected, piece_size);
      read_piece(compressed, found, piece_size);
      if (found != expected || found.empty()) break;
    }
    return found == expected;
  } catch (const Error&) {
    return false;
  }
}

std::vector<fs::directory_entry> entries_of(const fs::path& folder, std::error_code& failure) {
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(folder, failure), end; !failure && at != end; at.increment(failure))
    entries.push_back(*at);
  std::ranges::sort(entries, {}, [](const auto& entry) -> auto& { return entry.path().native(); });
  return entries;
}

}  // namespace ada
