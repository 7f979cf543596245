#include "stages/chrome_trace/batch_consumer.hpp"

#include <algorithm>
#include <bit>
#include <deque>

#include "stages/model/find_or_add.hpp"

namespace ada::chrome_trace {

void BatchConsumer::take(EventBatch& batch) {
  for (const Record& record : batch.records) take(record, batch);
  for (auto& [thread, what, text] : batch.namings) {
    if (what == "process_name") {
      trace.process_names[thread.pid] = std::move(text);
    } else if (what == "process_labels") {
      trace.process_labels[thread.pid] = std::move(text);
    } else if (what == "thread_name") {
      trace.thread_names[thread] = std::move(text);
    }
    limits::threads.check(
        std::max({trace.process_names.size(), trace.process_labels.size(), trace.thread_names.size()}));
  }
  target_.timeline.recording->problems.add(damaged_events, 0, batch.damaged);
  batch.clear();
}

inline void BatchConsumer::take(const Record& record, const EventBatch& batch) {
  using enum RecordType;
  if (record.type == counter) {
    take_counter(record);
    return;
  }
  const std::uint32_t number = subject_numbers_(record.key, [&] {
    subjects_.push_back(add_subject(keys_.kinds.text(record.key)));
    return static_cast<std::uint32_t>(subjects_.size() - 1);
  });
  const auto [thread, kind] = subjects_[number];
  TimelineRecords& timeline = target_.timeline;
  const auto link = [&, place = thread, of_span = kind](Links& links, RecordType source) {
    (record.type == source ? links.sources : links.targets)
        .add({static_cast<std::uint64_t>(record.value), record.start, place, of_span});
  };
  switch (record.type) {
    case span:
      add_span(record.start, record.end,
               record.detail == 0 ? kind : with_stack(kind, batch.stacks[record.detail - 1]));
      break;
    case step:
      timeline.host_steps.try_emplace(record.value, Window{forever, 0})
          .first->second.widen({record.start, record.end});
      break;
    case enqueue:
    case dequeue:
      (record.type == enqueue ? timeline.enqueues : timeline.dequeues)
          .add({record.value, record.start, record.end, thread});
      break;
    case launch:
    case launched:
      link(timeline.launches, launch);
      break;
    case connection:
    case connected:
      link(timeline.connections, connection);
      break;
    case forward:
    case backward:
      link(timeline.backward, forward);
      break;
    default:
      dialect_.take(record, kind, trace);
  }
}

// The timeline takes the later of equal spans for the outer one.
inline void BatchConsumer::add_span(Nanos start, Nanos end, KindId kind) {
  constexpr std::size_t most_ties = 1024;
  if (!reverses_ties_) {
    target_.timeline.add_span(start, end, kind);
    return;
  }
  if (start != tied_time_.from || end != tied_time_.to || ties_.size() == most_ties) finish();
  tied_time_ = {start, end};
  ties_.push_back(kind);
}

void BatchConsumer::finish() {
  for (; !ties_.empty(); ties_.pop_back())
    target_.timeline.add_span(tied_time_.from, tied_time_.to, ties_.back());
}

void BatchConsumer::take_counter(const Record& record) {
  const std::uint32_t counter = counter_numbers_(record.key, [&] {
    std::string_view texts = keys_.texts.text(record.key);
    trace.counter_processes.push_back(keys::value_in<std::int64_t>(keys::next_text(texts)));
    return target_.timeline.add_counter({}, std::string(keys::next_text(texts)));
  });
  target_.timeline.recording->counters.add({record.start, std::bit_cast<double>(record.value), counter});
}

BatchConsumer::Subject BatchConsumer::add_subject(std::string_view key) {
  if (key.size() == sizeof(ThreadKey)) return {place_of(keys::value_in<ThreadKey>(key)), LinkPoint::no_kind};
  const auto head = keys::value_in<KindHead>(keys::next_text(key));
  const auto next_name = [&] { return trace.texts.intern(keys::next_text(key)); };
  RawKind kind{.thread = head.thread,
               .name = next_name(),
               .category = next_name(),
               .texts = {next_name(), next_name(), next_name()},
               .numbers = head.numbers};
  if (head.stack != SharedNames::absent)
    kind.frame = trace.texts.intern(target_.timeline.add_user_frames(keys_.texts.text(head.stack)));
  const NameId arguments =
      head.arguments == SharedNames::absent ? no_name : add_arguments(keys_.texts.text(head.arguments));
  return {place_of(head.thread), add_kind(kind, arguments)};
}

PlaceId BatchConsumer::place_of(ThreadKey thread) {
  return find_or_add(trace.threads, thread, [&] { return target_.timeline.reserve_thread(); });
}

KindId BatchConsumer::add_kind(const RawKind& kind, NameId arguments) {
  trace.kinds.push_back(kind);
  return target_.timeline.reserve_kind(place_of(kind.thread), trace.texts[kind.name],
                                       dialect_.layer_of(trace.texts[kind.name], trace.texts[kind.category]),
                                       arguments);
}

NameId BatchConsumer::add_arguments(std::string_view list) const {
  std::deque<std::string> values;
  std::vector<Argument> arguments;
  while (!list.empty()) {
    const std::string_view name = keys::next_text(list);
    const std::string_view value = values.emplace_back(
        text_of(keys_.texts.text(keys::value_in<SharedNames::Id>(keys::next_text(list)))));
    arguments.push_back({name, value.substr(0, limits::name_length.most)});
  }
  return target_.timeline.catalog->add_arguments(arguments);
}

KindId BatchConsumer::with_stack(KindId kind, std::string_view stack) {
  const std::pair key(kind, hash_of(stack));
  if (const auto known = kinds_with_stacks_.find(key); known != kinds_with_stacks_.end())
    return known->second;
  if (!stacks.admits(stack)) return kind;
  Catalog& catalog = *target_.timeline.catalog;
  const std::string text = text_of(stack).substr(0, limits::name_length.most);
  std::vector<Argument> arguments = catalog.arguments(target_.timeline.kinds[kind].arguments);
  arguments.push_back({"Call stack", text});
  return kinds_with_stacks_[key] = add_kind(RawKind(trace.kinds[kind]), catalog.add_arguments(arguments));
}

}  // namespace ada::chrome_trace
