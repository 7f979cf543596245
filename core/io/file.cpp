#include "core/io/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "core/model/error.hpp"

namespace ada {
namespace {

// Repeats `transfer(done)` until `size` bytes have moved.
template <class Transfer>
void transfer_all(std::size_t size, std::string_view action, const std::filesystem::path& name,
                  Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t moved = TEMP_FAILURE_RETRY(transfer(done));
    if (moved <= 0) throw file_error(action, name, moved == 0 ? EIO : errno);
    done += static_cast<std::size_t>(moved);
  }
}

// Some file systems cannot sync, and nothing more can be done on them.
void check_sync(int result, const std::filesystem::path& name) {
  if (result != 0 && errno != EINVAL && errno != ENOSYS) throw file_error("write", name, errno);
}

File open_folder(const std::filesystem::path& folder) { return File::open(folder.empty() ? "." : folder); }

}  // namespace

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw file_error("read", path, errno);
  return {descriptor, path};
}

File File::open_to_append(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor < 0) throw file_error("write", path, errno);
  return {descriptor, path};
}

File File::temporary(const std::filesystem::path& folder) {
  const std::string description = "a temporary file in " + folder.string();
  const int unnamed = ::open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (unnamed >= 0) return {unnamed, description};
  // On NFS and the like, it must have a name for a moment.
  std::string path = folder / "ada-pa-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw Error(file_error("create", description, errno).what(), "Name a writable folder with --temp-dir.");
  }
  ::unlink(path.c_str());
  return {descriptor, description};
}

std::size_t File::read(std::span<char> buffer) const {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, buffer.data(), buffer.size()));
  if (count < 0) throw file_error("read", name_, errno);
  return static_cast<std::size_t>(count);
}

void File::write(std::string_view bytes) const {
  transfer_all(bytes.size(), "write", name_, [&](std::size_t done) {
    return ::write(descriptor_, bytes.data() + done, bytes.size() - done);
  });
}

void File::read_at(std::uint64_t offset, std::span<std::byte> buffer) const {
  transfer_all(buffer.size(), "read", name_, [&](std::size_t done) {
    return ::pread(descriptor_, buffer.data() + done, buffer.size() - done,
                   static_cast<off_t>(offset + done));
  });
}

void File::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  transfer_all(bytes.size(), "write", name_, [&](std::size_t done) {
    return ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
  });
}

void File::sync() const { check_sync(::fsync(descriptor_), name_); }

std::string read_whole_file(const std::filesystem::path& path, std::size_t most) {
  const File file = File::open(path);
  std::string content;
  std::array<char, 16'384> buffer{};
  while (const std::size_t count = file.read(buffer)) {
    content.append(buffer.data(), count);
    if (content.size() > most) {
      throw Error(fmt::format("{}: over the limit of {} bytes for this type of file", path.string(), most),
                  "Check that this is the right file.");
    }
  }
  return content;
}

void make_folder(const std::filesystem::path& folder) {
  if (folder.empty()) return;
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw file_error("create the folder", folder, failure.value());
}

void sync_folder(const std::filesystem::path& folder) { open_folder(folder).sync(); }

void sync_file_system(const std::filesystem::path& folder) {
  const File file = open_folder(folder);
  check_sync(::syncfs(file.descriptor()), file.name());
}

}  // namespace ada
