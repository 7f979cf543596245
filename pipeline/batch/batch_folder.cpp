#include "pipeline/batch/batch_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

#include "core/io/staged_file.hpp"
#include "core/text/hash.hpp"
#include "pipeline/graph/read_recordings.hpp"
#include "sinks/batch/frames.hpp"

namespace ada::batch {
namespace {

namespace fs = std::filesystem;

// Null if there is no such file.
std::unique_ptr<std::streambuf> open_state_file(const fs::path& path) {
  auto file = std::make_unique<std::filebuf>();
  if (file->open(path, std::ios::in | std::ios::binary) != nullptr) return file;
  if (errno == ENOENT || errno == ENOTDIR) return nullptr;
  throw file_error("read", path, errno);
}

class FileDraft : public Store::Draft {
 public:
  FileDraft(const fs::path& record, Publisher& publisher)
      : publisher_(publisher),
        item_{.draft = fs::path(record).replace_extension(".unsynced"), .name = record} {}

  void write(std::string_view bytes) override {
    if (!file_) file_.emplace(item_.draft);
    file_->write(bytes);
  }

  void depend_on(const fs::path& report) override { item_.depend_on(report); }

  void commit() override {
    if (!file_) file_.emplace(item_.draft);
    file_->commit();
    publisher_.add(std::move(item_));
  }

 private:
  Publisher& publisher_;
  Publisher::Item item_;
  std::optional<StagedFile> file_;  // opened late, which spares a descriptor
};

}  // namespace

std::optional<Manifest> Folder::read_manifest() const {
  const fs::path path = path_ / "manifest";
  const std::unique_ptr<std::streambuf> buffer = open_state_file(path);
  if (!buffer) return std::nullopt;
  std::istream bytes(buffer.get());
  try {
    FrameReader frames(bytes, path);
    Manifest manifest = decode_manifest(frames.next());
    if (!frames.next().empty()) refuse_corrupt("it is no manifest");
    return manifest;
  } catch (const ContentError& error) {
    throw located(error, path);
  }
}

bool Folder::write_manifest(const Manifest& manifest) const {
  const std::string payload = encode(manifest);
  try {
    if (const auto present = read_manifest(); present && encode(*present) == payload) return false;
  } catch (const NewerVersionError&) {
    throw;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): writing it anew is the repair
  }
  make_folder(path_);
  StagedFile file(path_ / "manifest");
  file.write(first_line() + frame(payload) + frame({}));
  file.commit_durably();
  sync_folder(path_ / "..");
  return true;
}

std::unique_ptr<Store::Draft> Folder::begin_record(const std::string& id) {
  const fs::path path = name_of_record(id);
  std::error_code reported_on_writing;
  fs::remove(path, reported_on_writing);
  return std::make_unique<FileDraft>(path, publisher_);
}

std::unique_ptr<std::streambuf> Folder::open_record(const std::string& id) const {
  return open_state_file(name_of_record(id));
}

std::string Folder::name_of_record(const std::string& id) const {
  return path_ / fmt::format("{:016x}.record", hash_of(id));
}

std::size_t Folder::count_records() const {
  std::error_code none_then;
  return static_cast<std::size_t>(
      std::ranges::count_if(fs::directory_iterator(path_, none_then),
                            [](const auto& entry) { return entry.path().extension() == ".record"; }));
}

}  // namespace ada::batch
