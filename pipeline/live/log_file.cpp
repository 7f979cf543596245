#include "pipeline/live/log_file.hpp"

#include <utility>

#include "pipeline/graph/recovering_reader.hpp"
#include "pipeline/sources/decompressing_source.hpp"

namespace ada {

struct LogFile::Reading {
  Reading(LogFile& owner, Task log)
      : count(owner.context_.readers),
        task(std::move(log)),
        source(owner.file_, owner.context_.space.budget().memory),
        reader(
            owner.read_context(task),
            [&owner](const Recording& lost) { owner.context_.history.name_of(lost, owner.origin_); },
            owner.context_.hooks.on_failure, owner.lines_),
        ingest(reader, owner.context_.space.budget()) {
    ingest.rest = std::exchange(owner.rest_, {});
    ++count;
  }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading() { --count; }

  std::size_t& count;
  Task task;
  DecompressingSource source;
  RecoveringReader reader;
  Ingest ingest;
};

LogFile::LogFile(NamedFile file, std::size_t log, FollowContext& context)
    : context_(context),
      file_(std::move(file), context.names[log].path),
      origin_{.log = log, .family = context.names[log].family},
      // What rotation copies has been passed on under the log's own name.
      passes_text_(context.is_first_look || !context.names[log].is_rotated),
      is_registered_(context.file_owners.try_emplace(file_.id(), log).second) {}

LogFile::~LogFile() {
  if (is_registered_) context_.file_owners.erase(file_.id());
}

bool LogFile::read_news() {
  const FollowedFile::News news = std::exchange(news_, FollowedFile::News::none);
  if (news == FollowedFile::News::rewritten) {
    finish();
    start_again();
    passes_text_ = !context_.names[origin_.log].is_rotated;
  } else if (news == FollowedFile::News::none || is_corrupt_) {
    return false;
  } else if (is_finished_) {
    // The history skips the dumps that were reported, and the text up to here has been passed on.
    file_.pause_at(file_.offset());
    start_again();
    const bool passes_text = std::exchange(passes_text_, false);
    drain();
    passes_text_ = passes_text;
    file_.pause_at(file_.size());
  }
  drain();
  release_idle_reader();
  return true;
}

void LogFile::finish() {
  if (is_corrupt_ || (!reading_ && rest_.text.empty())) return;
  file_.end();
  is_finished_ = true;
  drain();
  reading_->reader.finish();
  reading_.reset();
}

bool LogFile::has_open_dump() const { return reading_ && reading_->reader.has_open_dump(); }

void LogFile::start_again() {
  file_.rewind();
  origin_.latest.clear();
  reading_.reset();
  rest_ = {};
  lines_ = 0;
  is_finished_ = is_corrupt_ = false;
}

void LogFile::drain() {
  if (!reading_) reading_ = std::make_unique<Reading>(*this, context_.names[origin_.log].task());
  try {
    reading_->ingest.drain(reading_->source);
  } catch (const ContentError&) {  // of the compression; any other failure may pass
    is_corrupt_ = true;
    reading_.reset();
    throw;
  }
}

ReadContext LogFile::read_context(const Task& task) {
  ReadListeners listeners = context_.hooks.listeners(task);
  if (listeners.pass_text) {
    listeners.pass_text = [this, pass = std::move(listeners.pass_text)](std::string_view text) {
      if (passes_text_) pass(text);
    };
  }
  return {task.input, context_.options, context_.space, [this](Recording& dump) { take(dump); },
          std::move(listeners)};
}

// A reader takes over 10 KB, and a decompressor far more. So between dumps, only a few files keep theirs.
void LogFile::release_idle_reader() {
  constexpr std::size_t most_idle_readers = 256;
  const bool is_costly = context_.readers > most_idle_readers || reading_->source.is_compressed();
  RecoveringReader& reader = reading_->reader;
  if (!is_costly || reader.has_open_dump() || reader.has_had_fault() || !reading_->source.is_between_frames())
    return;
  reader.finish();
  lines_ = reader.lines();
  rest_ = std::move(reading_->ingest.rest);
  reading_.reset();
}

void LogFile::take(Recording& dump) {
  const std::optional<DumpHistory::Name> name = context_.history.name_of(dump, origin_);
  if (!name || context_.options.dump.value_or(name->number) != name->number) return;
  const Task task = context_.names[name->log].task();
  dump.format = task.input.format->name;
  dump.holds_first_calls = dump.holds_first_calls && name->number == 0;
  context_.hooks.on_recording(task, dump, name->number);
}

}  // namespace ada
