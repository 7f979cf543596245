#include "core/io/staged_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>
#include <shared_mutex>

#include "core/model/error.hpp"
#include "core/text/hash.hpp"

namespace ada {
namespace {

struct Drafts {
  std::shared_mutex creating;  // shared while a draft exists on disk but not yet in `paths`
  std::mutex listing;
  std::set<std::string> paths;
};

Drafts& drafts() {
  static Drafts all;
  return all;
}

void forget(const std::filesystem::path& draft) {
  const std::scoped_lock lock(drafts().listing);
  drafts().paths.erase(draft);
}

// Returns whether this run may use the draft. A run holds a lock on its drafts for as long as it lives.
bool claim(const File& file, const std::filesystem::path& draft, bool created) {
  if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    return created && errno != EWOULDBLOCK;  // cluster file systems may have no locks
  }
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.descriptor(), &opened) == 0 && ::lstat(draft.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino && opened.st_nlink == 1 &&
         (opened.st_size == 0 || ::ftruncate(file.descriptor(), 0) == 0);
}

File open_draft(const std::filesystem::path& path, std::filesystem::path& draft) {
  constexpr int flags = O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  constexpr std::size_t longest_name = 230;  // leaves room for the additions within NAME_MAX
  constexpr int most_drafts = 1000;
  const std::string name = path.filename().string().substr(0, longest_name);
  const std::shared_lock creating(drafts().creating);
  for (int attempt = 0; attempt < most_drafts; ++attempt) {
    draft = path.parent_path() / fmt::format(".{}.{}.partial", name, attempt);
    int descriptor = ::open(draft.c_str(), flags | O_CREAT | O_EXCL, 0666);
    const bool created = descriptor >= 0;
    if (!created && errno != EEXIST) throw file_error("write", path, errno);
    if (!created) descriptor = ::open(draft.c_str(), flags);
    File file(descriptor, path);
    if (descriptor >= 0 && claim(file, draft, created)) {
      const std::scoped_lock lock(drafts().listing);
      drafts().paths.insert(draft);
      return file;
    }
  }
  throw Error(fmt::format("cannot write {}: all {} names for its temporary file are in use", path.string(),
                          most_drafts),
              "Delete the hidden *.partial files beside it, or choose another folder with -o.");
}

}  // namespace

class StreamHash {
 public:
  StreamHash() { XXH3_64bits_reset(&state_); }

  void add(std::string_view bytes) { XXH3_64bits_update(&state_, bytes.data(), bytes.size()); }
  [[nodiscard]] std::uint64_t value() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
};

StagedFile::StagedFile(const std::filesystem::path& path) : file_(open_draft(path, draft_)) {}

StagedFile::~StagedFile() {
  if (draft_.empty()) return;
  ::unlink(draft_.c_str());
  forget(draft_);
}

void StagedFile::write(std::string_view bytes) {
  if (!hasher_) hasher_ = std::make_unique<StreamHash>();
  hasher_->add(bytes);
  appender_.write(bytes);
}

std::uint64_t StagedFile::hash() const { return hasher_ ? hasher_->value() : hash_of_file(draft_); }

void StagedFile::commit() {
  appender_.finish();
  // NFS reports a failed write on close. Closing a copy gets that answer and keeps the lock.
  const int copy = ::dup(file_.descriptor());
  if (copy < 0 || ::close(copy) != 0) throw file_error("write", file_.name(), errno);
  const std::shared_lock creating(drafts().creating);
  if (::rename(draft_.c_str(), file_.name().c_str()) != 0) throw file_error("write", file_.name(), errno);
  forget(draft_);
  draft_.clear();
}

void StagedFile::commit_durably() {
  file_.sync();
  commit();
  sync_folder(file_.name().parent_path());
}

void StagedFile::abandon_all() {
  drafts().creating.lock();
  drafts().listing.lock();
  for (const std::string& draft : drafts().paths) ::unlink(draft.c_str());
}

void write_whole_file(const std::filesystem::path& path, std::string_view content) {
  StagedFile file(path);
  file.write(content);
  file.commit();
}

std::uint64_t hash_of_file(const std::filesystem::path& path) {
  const File file = File::open(path);
  StreamHash hash;
  std::string buffer(64 << 10, '\0');
  while (const std::size_t count = file.read(buffer)) hash.add({buffer.data(), count});
  return hash.value();
}

}  // namespace ada
