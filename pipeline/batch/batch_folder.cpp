#include "pipeline/batch/batch_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "core/text/hash.hpp"
#include "pipeline/graph/read_dumps.hpp"
#include "sinks/batch/frames.hpp"

namespace ada::batch {
namespace {

namespace fs = std::filesystem;

// Does nothing if there is no such file.
void read_frames(const fs::path& path, const std::function<void(FrameReader&)>& read) {
  std::ifstream bytes(path, std::ios::binary);
  if (!bytes && (errno == ENOENT || errno == ENOTDIR)) return;
  if (!bytes) throw file_error("read", path, errno);
  try {
    FrameReader frames(bytes, path);
    read(frames);
  } catch (const ContentError& error) {
    throw located(error, path);
  }
}

}  // namespace

std::optional<Manifest> Folder::read_manifest() const {
  std::optional<Manifest> manifest;
  read_frames(path_ / "manifest", [&](FrameReader& frames) {
    manifest = decode_manifest(frames.next());
    if (!frames.next().empty()) refuse_corrupt("it is no manifest");
  });
  return manifest;
}

void Folder::write_manifest(const Manifest& manifest) const {
  const std::string payload = encode(manifest);
  try {
    if (const auto present = read_manifest(); present && encode(*present) == payload) return;
  } catch (const NewerVersionError&) {
    throw;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): writing it anew is the repair
  }
  make_folder(path_);
  write_whole_file(path_ / "manifest", first_line() + frame(payload) + frame({}));
}

std::optional<Head> Folder::read_record(const std::string& id,
                                        const std::function<void(const StoredDump&)>& take) const {
  std::optional<Head> head;
  read_frames(record_path(id), [&](FrameReader& frames) {
    head = decode_head(frames.next());
    if (head->id != id) refuse_corrupt("it is the record of another input");
    if (!take) return;
    for (std::string_view payload = frames.next(); !payload.empty(); payload = frames.next())
      take(decode_dump(payload));
  });
  return head;
}

fs::path Folder::record_path(const std::string& id) const {
  return path_ / fmt::format("{:016x}.record", hash_of(id));
}

std::size_t Folder::count_records() const {
  std::error_code none_then;
  return static_cast<std::size_t>(
      std::ranges::count_if(fs::directory_iterator(path_, none_then),
                            [](const auto& entry) { return entry.path().extension() == ".record"; }));
}

RecordWriter::RecordWriter(const Folder& folder, const Head& head)
    : path_(folder.record_path(head.id)), pending_(first_line() + frame(encode(head))) {}

void RecordWriter::add(const DumpFacts& facts, const Profile& profile) {
  if (pending_.size() > (64 << 10)) flush();
  pending_ += frame(encode(facts, profile));
}

void RecordWriter::commit() {
  pending_ += frame({});
  flush();
  file_->commit();
}

void RecordWriter::flush() {
  if (!file_) file_.emplace(path_);
  file_->write(pending_);
  pending_.clear();
}

}  // namespace ada::batch
