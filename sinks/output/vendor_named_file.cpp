#include "sinks/output/vendor_named_file.hpp"

#include <fmt/core.h>

#include "core/model/error.hpp"
#include "core/text/hash.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

// Files are written and hashed in pages, of which only the last is shorter.
constexpr std::size_t page_size = 64 << 10;

std::uint64_t extended(std::uint64_t hash, std::string_view page) {
  return XXH3_64bits_withSeed(page.data(), page.size(), hash);
}

std::string hash_line(std::uint64_t hash) { return fmt::format("{:016x}\n", hash); }

fs::path marker_file_of(const fs::path& path) {
  return path.parent_path() / fmt::format(".{}.ada-pa", path.filename().string());
}

// The file's hash if its marker file has it, or else nothing.
std::string marked_hash(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || !fs::is_regular_file(marker_file_of(path), ignored)) return {};
  try {
    const File file = File::open(path);
    const std::uint64_t size = fs::file_size(path, ignored);
    std::uint64_t hash = 0;
    std::string page;
    for (std::uint64_t offset = 0; offset <= size; offset += page_size) {
      page.resize(std::min<std::uint64_t>(page_size, size - offset));
      file.read_at(offset, std::as_writable_bytes(std::span(page)));
      hash = extended(hash, page);
    }
    const std::string line = hash_line(hash);
    return read_whole_file(marker_file_of(path), page_size).find(line) == std::string::npos ? "" : line;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

VendorNamedFile::VendorNamedFile(ReportFiles& files, const std::string& name, const fs::path& own_folder)
    : path_(files.folder() / name) {
  std::error_code absent;
  // Asked first, or else a file that another run finishes in between would seem to have no marker.
  const bool exists = fs::exists(path_, absent);
  old_hash_ = marked_hash(path_);
  needs_marker_file_ = files.folder() != own_folder && !fs::equivalent(files.folder(), own_folder, absent);
  if (needs_marker_file_ && exists && old_hash_.empty()) {
    throw Error(fmt::format("will not overwrite {}: it is not as ada-pa wrote it, and may be the vendor's",
                            path_.string()),
                "Name another folder with -o, or leave -o out.");
  }
  file_ = &files.open(name);
}

void VendorNamedFile::write(std::string_view bytes) {
  unwritten_ += bytes;
  std::string_view rest = unwritten_;
  for (; rest.size() >= page_size; rest.remove_prefix(page_size)) {
    hash_ = extended(hash_, rest.substr(0, page_size));
    file_->write(rest.substr(0, page_size));
  }
  unwritten_.erase(0, unwritten_.size() - rest.size());
}

void VendorNamedFile::finish() {
  file_->write(unwritten_);
  const std::string new_hash = hash_line(extended(hash_, unwritten_));
  // The old file stays if another report fails.
  if (needs_marker_file_)
    write_whole_file(marker_file_of(path_), new_hash == old_hash_ ? new_hash : new_hash + old_hash_);
}

bool is_own_output(const fs::path& path) {
  return path.parent_path().filename() == own_folder_in({}) || !marked_hash(path).empty();
}

}  // namespace ada
