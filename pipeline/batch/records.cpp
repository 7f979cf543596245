#include "pipeline/batch/records.hpp"

#include <istream>
#include <utility>

#include "pipeline/graph/read_recordings.hpp"
#include "sinks/batch/frames.hpp"

namespace ada::batch {

std::optional<Head> read_record(const Store& store, const std::string& id, const RecordHandlers& handlers) {
  const std::unique_ptr<std::streambuf> buffer = store.open_record(id);
  if (!buffer) return std::nullopt;
  std::istream bytes(buffer.get());
  try {
    FrameReader frames(bytes, store.name_of_record(id));
    Head head = decode_head(frames.next());
    if (head.id != id) refuse_corrupt("it is the record of another input");
    if (!handlers.on_recording) return head;
    for (std::string_view payload = frames.next(); !payload.empty(); payload = frames.next()) {
      if (!holds_collectives(payload)) {
        handlers.on_recording(decode_recording(payload));
      } else if (handlers.on_collectives) {
        handlers.on_collectives(decode_collectives(payload));
      }
    }
    return head;
  } catch (const ContentError& error) {
    throw located(error, store.name_of_record(id));
  }
}

RecordWriter::RecordWriter(Store& store, const Head& head)
    : draft_(store.begin_record(head.id)), head_(head) {}

void RecordWriter::add(const RecordingFacts& facts, const Profile& profile, const Amounts& kernels,
                       const std::filesystem::path& folder) {
  for (const RecordingFacts::Report& report : facts.reports) draft_->depend_on(folder / report.name);
  add_frame(encode(facts, profile, kernels));
}

void RecordWriter::add(const CollectiveBatch& collectives) { add_frame(encode(collectives)); }

void RecordWriter::add_frame(std::string_view payload) {
  if (!std::exchange(has_begun_, true)) unwritten_ = first_line() + frame(encode(head_));
  if (unwritten_.size() > (64 << 10)) draft_->write(std::exchange(unwritten_, {}));
  unwritten_ += frame(payload);
}

void RecordWriter::commit() {
  add_frame({});
  draft_->write(unwritten_);
  draft_->commit();
}

}  // namespace ada::batch
