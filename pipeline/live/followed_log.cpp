#include "pipeline/live/followed_log.hpp"

#include <algorithm>
#include <utility>

#include "core/text/hash.hpp"

namespace ada {

bool FollowedLog::poll(std::size_t& spare) {
  attempt([&] { look_at_name(); });
  const bool is_new = current_ && current_->file().size() == 0;
  if (current_) attempt([&] { current_->look(); });

  bool has_news = false;
  for (const auto& file : former_) {
    attempt([&] { file->look(); });
    has_news = read(*file) || has_news;
    // Text in the new file suggests that the job has moved there, and older dumps must get their numbers
    // first.
    if (is_new && current_->file().size() > 0 && file->has_open_dump()) attempt([&] { file->finish(); });
  }
  // No job writes to a rotated copy.
  const bool is_rotated = context_.names[log_].is_rotated;
  drop_former_files([&](const FollowedFile& file) { return is_rotated || !file.is_open(); });

  const bool has_grown = current_ && read(*current_);
  // An open descriptor keeps a deleted file's disk space in use.
  if (has_grown && !is_new) drop_former_files([](const FollowedFile& file) { return file.is_deleted(); });

  if (current_ && spare == 0) current_->file().close();
  if (current_ && spare > 0) --spare;
  constexpr std::size_t most_former_files = 16;
  while (former_.size() > std::min(spare, most_former_files)) {
    const auto empty =
        std::ranges::find_if(former_, [](const auto& file) { return file->file().size() == 0; });
    const FileId dropped = (empty == former_.end() ? former_.front() : *empty)->file().id();
    drop_former_files([&](const FollowedFile& file) { return file.id() == dropped; });
  }
  spare -= former_.size();
  return has_news || has_grown;
}

void FollowedLog::finish() {
  if (current_) former_.push_back(std::move(current_));
  drop_former_files([](const FollowedFile& /*file*/) { return true; });
}

void FollowedLog::look_at_name() {
  std::optional<NamedFile> named = NamedFile::open(context_.names[log_].path);
  if (current_ && named && named->id == current_->file().id()) {
    current_->file().reopen(std::move(*named));
    return;
  }
  if (current_) former_.push_back(std::move(current_));
  // A renamed file stays with the log that has read it so far.
  if (!named || (context_.file_owners.contains(named->id) && !context_.is_first_look)) return;
  current_ = std::make_unique<LogFile>(std::move(*named), log_, context_);
  last_failure_ = 0;
}

bool FollowedLog::read(LogFile& file) {
  bool has_news = false;
  attempt([&] { has_news = file.read_news(); });
  return has_news;
}

void FollowedLog::drop_former_files(const std::function<bool(FollowedFile&)>& is_done) {
  std::erase_if(former_, [&](const std::unique_ptr<LogFile>& file) {
    if (!is_done(file->file())) return false;
    attempt([&] { file->finish(); });
    return true;
  });
}

void FollowedLog::attempt(const std::function<void()>& step) {
  const auto report = [&](const std::exception& error) {
    const std::uint64_t hash = hash_of(error.what());
    if (std::exchange(last_failure_, hash) != hash) context_.hooks.on_failure(error);
  };
  try {
    step();
  } catch (const ContentError& error) {
    report(located(error, context_.names[log_].path));
  } catch (const std::exception& error) {
    report(error);
  }
}

}  // namespace ada
