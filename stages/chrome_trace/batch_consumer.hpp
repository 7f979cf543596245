#pragma once

#include "stages/chrome_trace/event_batch.hpp"
#include "stages/timeline/records/importer.hpp"

namespace ada::chrome_trace {

// The serial step of reading a trace: gives a batch's records to the timeline, in the order of the file.
class BatchConsumer {
 public:
  BatchConsumer(Dialect& dialect, const EventKeys& keys, const ImportTarget& target)
      : dialect_(dialect), keys_(keys), target_(target), reverses_ties_(dialect.lists_outer_spans_first()) {}

  // Leaves the batch empty.
  void take(EventBatch& batch);
  void finish();

  RawTrace trace;
  StackBudget stacks;

 private:
  // What a key stands for. That of a flow has no kind.
  struct Subject {
    PlaceId thread;
    KindId kind;
  };

  void take(const Record& record, const EventBatch& batch);
  void add_span(Nanos start, Nanos end, KindId kind);
  void take_counter(const Record& record);
  Subject add_subject(std::string_view key);
  PlaceId place_of(ThreadKey thread);
  KindId add_kind(const RawKind& kind, NameId arguments);
  [[nodiscard]] NameId add_arguments(std::string_view list) const;
  KindId with_stack(KindId kind, std::string_view stack);

  Dialect& dialect_;
  const EventKeys& keys_;
  ImportTarget target_;
  bool reverses_ties_;
  Window tied_time_;
  std::vector<KindId> ties_;  // the latest spans, which have that time
  keys::Renumbering subject_numbers_;
  keys::Renumbering counter_numbers_;
  std::vector<Subject> subjects_;
  boost::unordered_flat_map<std::pair<KindId, std::uint64_t>, KindId> kinds_with_stacks_;
};

}  // namespace ada::chrome_trace
