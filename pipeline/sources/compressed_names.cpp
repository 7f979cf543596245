#include "pipeline/sources/compressed_names.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <span>

namespace ada {
namespace {

bool has_ending(const std::filesystem::path& file, std::span<const char* const> endings) {
  const std::string extension = file.extension();
  return !extension.empty() &&
         std::ranges::any_of(endings, [&](const char* ending) { return boost::iequals(extension, ending); });
}

}  // namespace

bool is_compressed(const std::filesystem::path& file) { return has_ending(file, readable_endings); }

std::filesystem::path uncompressed_name(const std::filesystem::path& file) {
  return is_compressed(file) ? file.stem() : file.filename();
}

std::filesystem::path unpacked_name(const std::filesystem::path& file) {
  static constexpr std::array other_endings{".7z",  ".br",  ".bz2", ".gzip", ".lz", ".lz4", ".lzma", ".lzo",
                                            ".rar", ".tar", ".tgz", ".txz",  ".xz", ".z",   ".zip",  ".zstd"};
  std::filesystem::path name = file.filename();
  while (is_compressed(name) || has_ending(name, other_endings)) name = name.stem();
  return name;
}

}  // namespace ada
