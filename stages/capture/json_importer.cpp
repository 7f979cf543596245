#include "stages/capture/json_importer.hpp"

#include "core/text/text.hpp"
#include "grammars/capture/trace_framing.hpp"
#include "stages/capture/event_batch.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind unclosed_timeline{
    "unclosed_timeline",
    "the timeline lacks its proper end, so it was cut or its export failed; what is whole is reported"};

// Blocks are parsed side by side on the guess that they begin and end between events. Where the guess fails,
// the splitter goes through them one event at a time.
class JsonImporter : public Importer {
 public:
  JsonImporter(EventDetails details, Dump& dump, TimelineEvents& timeline)
      : details_(details), dump_(dump), timeline_(timeline), split_events_(keys_, details) {}

  Cut cut(std::string_view pending, Flow /*flow*/) override { return cut_between_events(pending); }

  [[nodiscard]] std::unique_ptr<Batch> make_batch() const override {
    return std::make_unique<JsonBatch>(keys_, details_);
  }

  void parse(Block block, Batch& any_batch) const override {
    auto& batch = static_cast<JsonBatch&>(any_batch);
    const std::optional<std::size_t> comma = comma_before_events(block.text);
    batch.text = block.text;
    batch.is_parsed = comma && batch.events.add_in_place({block.bytes + *comma, block.text.size() - *comma});
  }

  void take(Batch& any_batch) override {
    auto& batch = static_cast<JsonBatch&>(any_batch);
    if (batch.is_parsed && splitter_.is_after_event()) {
      batch.events.move_to(timeline_, dump_.problems);
      return;
    }
    if (std::exchange(is_first_block_, false)) is_utf16_ = is_utf16(batch.text);
    batch.events.clear();
    splitter_.feed(batch.text, [this](std::string_view event) { return add_split_event(event); });
    split_events_.move_to(timeline_, dump_.problems);
  }

  void end_file() override {
    const EventSplitter::Faults faults =
        splitter_.finish([this](std::string_view event) { return add_split_event(event); });
    split_events_.move_to(timeline_, dump_.problems);
    splitter_ = {};
    dump_.problems.add(damaged_events, 0, faults.damaged_events);
    if (faults.is_unclosed) dump_.problems.add(unclosed_timeline, 0);
    timeline_.is_cut = dump_.is_cut = dump_.is_cut || faults.is_unclosed;
    if (faults.is_empty) refusal.emplace("the timeline is an empty file", "Check that the export finished.");
    if (faults.is_other_json)
      refusal.emplace("this is no timeline: it has no array of trace events",
                      "Name a capture's folder, its trace_view.json or an msprof_*.json. ada-pa config reads "
                      "a profiler's settings.");
    if (is_utf16_)
      refusal.emplace("the timeline is saved as UTF-16", "Convert it with iconv -f UTF-16 -t UTF-8.");
  }

  void finish() override {}

 private:
  struct JsonBatch : Batch {
    JsonBatch(EventKeys& keys, EventDetails details) : events(keys, details) {}

    EventBatch events;
    std::string_view text;
    bool is_parsed = false;
  };

  // A name may hold half a character, which simdjson refuses.
  bool add_split_event(std::string_view event) {
    return split_events_.add(event) || split_events_.add(valid_utf8(event));
  }

  EventDetails details_;
  Dump& dump_;
  TimelineEvents& timeline_;
  mutable EventKeys keys_;
  EventSplitter splitter_;
  EventBatch split_events_;
  bool is_first_block_ = true;
  bool is_utf16_ = false;
};

}  // namespace

std::unique_ptr<Importer> make_json_importer(EventDetails details, Dump& dump, TimelineEvents& timeline) {
  return std::make_unique<JsonImporter>(details, dump, timeline);
}

}  // namespace ada::capture
