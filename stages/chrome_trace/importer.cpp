#include <utility>

#include "core/text/text.hpp"
#include "grammars/chrome_trace/framing.hpp"
#include "stages/chrome_trace/batch_consumer.hpp"

namespace ada::chrome_trace {
namespace {

constexpr ProblemKind unclosed_timeline{
    "unclosed_timeline", "the timeline is truncated, or its export failed. The complete events are reported.",
    Loss::both};
constexpr ProblemKind joined_timelines{"joined_timelines",
                                       "the file has several arrays of events, as if files were "
                                       "concatenated. All are read, so repeated events count twice."};

Selection selection_for(const Dialect& dialect, const ReadDetails& details) {
  Selection selection = dialect.selection();
  selection.all_args = details.arguments;
  selection.counters = details.links_and_counters;
  return selection;
}

// Blocks are parsed side by side on the guess that they begin and end between events. Where the guess
// fails, the splitter goes through them one event at a time.
class TraceImporter : public Importer {
 public:
  TraceImporter(std::unique_ptr<Dialect> dialect, const ImportTarget& target)
      : dialect_(std::move(dialect)),
        selection_(selection_for(*dialect_, target.details)),
        recording_(target.recording),
        problems_(target.timeline.recording->problems),
        consumer_(*dialect_, keys_, target),
        split_events_(*dialect_, selection_, keys_) {}

  void begin_file(const std::filesystem::path& /*path*/) override {
    splitter_ = {};
    splitter_.take_key = [this](std::string_view key, std::string_view value) {
      dialect_->take_key(key, value);
    };
  }

  Cut cut(std::string_view pending, Flow /*flow*/) override { return cut_between_events(pending); }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override {
    return std::make_unique<TraceBatch>(*dialect_, selection_, keys_);
  }

  void parse(Block block, Batch& any_batch) const override {
    auto& batch = static_cast<TraceBatch&>(any_batch);
    const std::optional<std::size_t> comma = comma_before_events(block.text);
    batch.text = block.text;
    batch.is_parsed = comma && batch.events.add(block.text.substr(*comma + 1));
  }

  void take(Batch& any_batch) override {
    auto& batch = static_cast<TraceBatch&>(any_batch);
    if (batch.is_parsed && splitter_.is_after_event()) {
      consumer_.take(batch.events);
      return;
    }
    if (std::exchange(is_first_block_, false)) is_utf16_ = is_utf16(batch.text);
    batch.events.clear();
    splitter_.feed(batch.text, [this](std::string_view event) { return add_split_event(event); });
    consumer_.take(split_events_);
  }

  void end_file() override {
    const EventSplitter::Faults faults =
        splitter_.finish([this](std::string_view event) { return add_split_event(event); });
    consumer_.take(split_events_);

    problems_.add(damaged_events, 0, faults.damaged_events);
    problems_.add(joined_timelines, 0, faults.further_documents);
    if (faults.is_unclosed) problems_.add(unclosed_timeline, 0);
    consumer_.trace.is_cut = recording_.is_cut = recording_.is_cut || faults.is_unclosed;
    if (faults.is_empty) refusal.emplace("the timeline is an empty file", "Check that the export finished.");
    if (faults.is_other_json)
      refusal.emplace("this is no timeline: it has no array of trace events",
                      "Name a capture's folder or its timeline. ada-pa config reads a profiler's settings.");
    if (is_utf16_)
      refusal.emplace("the timeline is saved as UTF-16", "Convert it with iconv -f UTF-16 -t UTF-8.");
  }

  void finish() override {
    consumer_.finish();
    refusal = dialect_->finish(consumer_.trace);
    consumer_.stacks.warn(recording_);
  }

 private:
  struct TraceBatch : Batch {
    TraceBatch(const Dialect& dialect, const Selection& selection, EventKeys& keys)
        : events(dialect, selection, keys) {}

    EventBatch events;
    std::string_view text;
    bool is_parsed = false;
  };

  // A name may hold half a character, which simdjson refuses.
  bool add_split_event(std::string_view event) {
    return split_events_.add(event) || split_events_.add(valid_utf8(event));
  }

  std::unique_ptr<Dialect> dialect_;
  Selection selection_;
  Recording& recording_;
  Problems& problems_;  // of the timeline
  mutable EventKeys keys_;
  BatchConsumer consumer_;
  EventSplitter splitter_;
  EventBatch split_events_;
  bool is_first_block_ = true;
  bool is_utf16_ = false;
};

}  // namespace

std::unique_ptr<Importer> make_importer(std::unique_ptr<Dialect> dialect, const ImportTarget& target) {
  return std::make_unique<TraceImporter>(std::move(dialect), target);
}

}  // namespace ada::chrome_trace
