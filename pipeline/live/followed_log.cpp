#include "pipeline/live/followed_log.hpp"

#include <utility>

#include "pipeline/graph/ingest.hpp"
#include "pipeline/sources/decompressing_source.hpp"

namespace ada {

struct FollowedLog::Reading {
  Reading(FollowedFile& file, std::unique_ptr<Reader> log_reader, const Budget& budget)
      : source(file), reader(std::move(log_reader)), ingest(*reader, budget) {}

  DecompressingSource source;
  std::unique_ptr<Reader> reader;
  Ingest ingest;
};

FollowedLog::FollowedLog(Task task, const ReportOptions& options, SortSpace& space, const FollowHooks& hooks)
    : task_(std::move(task)),
      options_(options),
      space_(space),
      hooks_(hooks),
      read_hooks_(hooks.read_hooks(task_)) {}

FollowedLog::~FollowedLog() = default;

bool FollowedLog::poll(bool may_stay_open) {
  bool has_news = false;
  attempt([&] { has_news = read_news(); });
  if (file_ && !may_stay_open) file_->close();
  return has_news;
}

void FollowedLog::finish() {
  if (!file_) return;
  file_->end();
  attempt([&] {
    drain();
    if (reading_) reading_->reader->finish();
  });
  reading_.reset();
  file_.reset();
}

void FollowedLog::inherit_from(const FollowedLog& other, std::uint64_t inode) {
  if (other.inodes_.contains(inode)) history_.share_reported(other.history_);
}

bool FollowedLog::read_news() {
  const FollowedFile::News news = file_ ? file_->look() : FollowedFile::News::replaced;
  if (news == FollowedFile::News::replaced) {
    finish();
    file_ = FollowedFile::open(task_.input.path);
    if (!file_) return false;
    inodes_.insert(file_->inode());
    history_.begin_file();
    last_failure_.clear();
    const auto take_dump = [this](Dump& dump) { take(dump); };
    auto reader =
        task_.input.format->make_reader({task_.input, options_, space_, take_dump, read_hooks_.listeners});
    reading_ = std::make_unique<Reading>(*file_, std::move(reader), space_.budget());
  }
  if (news == FollowedFile::News::none || !reading_) return false;
  drain();
  return true;
}

void FollowedLog::drain() {
  std::unique_ptr<Reading> reading = std::move(reading_);  // a fault drops it
  if (reading) reading->ingest.drain(reading->source);
  reading_ = std::move(reading);
}

void FollowedLog::take(Dump& dump) {
  const std::optional<std::int64_t> number = history_.number_of(dump);
  dump.format = task_.input.format->name;
  dump.holds_first_calls = number == 0;
  if (number && options_.dump.value_or(*number) == *number) hooks_.on_dump(task_, dump, *number);
}

void FollowedLog::attempt(const std::function<void()>& step) {
  const auto report = [&](const Error& error) {
    if (std::exchange(last_failure_, error.what()) != error.what()) hooks_.on_failure(error);
  };
  try {
    step();
  } catch (const ContentError& error) {
    report(located(error, display_name(task_.input)));
  } catch (const Error& error) {
    report(error);
  }
}

}  // namespace ada
