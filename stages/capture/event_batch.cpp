#include "stages/capture/event_batch.hpp"

#include <bit>
#include <ranges>
#include <set>
#include <tuple>

#include "grammars/capture/timeline_names.hpp"
#include "grammars/common/csv.hpp"

namespace ada::capture {
namespace {

constexpr SharedNames::Id no_key = SharedNames::absent;
constexpr std::size_t most_remembered = 8192;

template <class Value>
std::string_view bytes_of(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
Value value_in(std::string_view bytes) {
  Value value{};
  std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
  return value;
}

void append_text(std::string& key, std::string_view text) {
  key.append(bytes_of(static_cast<KeyLength>(text.size()))).append(text);
}

// A long value is cut, as it is only there to be looked at.
std::string_view within_limit(std::string_view text) { return text.substr(0, limits::name_length.most); }

}  // namespace

bool EventBatch::add(std::string_view events) {
  return add_all_or_none([&](const EventHandler& handle) { return parser_.parse(events, handle); });
}

bool EventBatch::add_in_place(std::span<char> events) {
  return add_all_or_none([&](const EventHandler& handle) { return parser_.parse_in_place(events, handle); });
}

template <class Parse>
bool EventBatch::add_all_or_none(Parse parse) {
  const auto [records, namings, damaged] = std::tuple(records_.size(), namings_.size(), damaged_);
  if (parse([this](const auto& event, const auto& arguments) { add_event(event, arguments); })) return true;
  records_.resize(records);
  namings_.resize(namings);
  damaged_ = damaged;
  return false;
}

void EventBatch::clear() {
  records_.clear();
  namings_.clear();
  damaged_ = 0;
}

void EventBatch::add_event(const TraceEvent& event, const EventArguments& arguments) {
  const bool is_named =
      event.name.size() <= limits::name_length.most && event.label.size() <= limits::name_length.most;
  if (event.phase == 'M' && is_named) {
    namings_.push_back({{event.pid, event.tid}, std::string(event.name), std::string(event.label)});
  } else if (!is_named || event.start < 0 || event.phase == 0 || event.phase == 'B' || event.phase == 'E' ||
             (event.phase == 'X' && event.duration < 0)) {
    ++damaged_;
  } else if (event.phase == 'X') {
    add_span(event, arguments);
  } else if (event.phase == 's' || event.phase == 'f') {
    const SharedNames::Id thread = kind_of({{event.pid, event.tid}, -1, no_key, no_key}, {}).key;
    records_.push_back({event.start, 0, static_cast<std::int64_t>(event.flow), thread,
                        event.phase == 's' ? Role::flow_start : Role::flow_end});
  } else if (event.phase == 'C') {
    add_counter(event, arguments);
  }
}

void EventBatch::add_span(const TraceEvent& event, const EventArguments& arguments) {
  const KindHead head{{event.pid, event.tid},
                      payload_bytes(event.count, event.data_type),
                      intern_stack(event.quoted_stack),
                      details_.arguments ? intern_arguments(event, arguments) : no_key};

  const KnownKind kind = kind_of(head, event);
  Record record{event.start, event.start + event.duration, event.peer, kind.key, kind.role};
  if (kind.role == Role::step) record.value = kind.step;
  if (kind.role == Role::enqueue || kind.role == Role::dequeue) {
    record.value = event.correlation;
    if (event.correlation < 0) record.role = Role::span;
  }
  records_.push_back(record);
}

// Each value is a counter of its own. An arg such as acc_id says which unit the others are of.
void EventBatch::add_counter(const TraceEvent& event, const EventArguments& values) {
  const auto unit =
      std::ranges::find_if(values, [](const Argument& value) { return value.name.ends_with("_id"); });
  for (const Argument& value : values) {
    const std::optional<double> number = csv::parse_real(value.value);
    if (!number || value.name.ends_with("_id")) continue;
    name_ = event.name;
    if (value.name != "value" && value.name != event.name) name_.append(" ").append(value.name);
    if (unit != values.end()) name_.append(" ").append(unit->value);
    records_.push_back({event.start, 0, std::bit_cast<std::int64_t>(*number),
                        intern(keys_.texts, {bytes_of(event.pid), name_}, key_), Role::counter});
  }
}

EventBatch::KnownKind EventBatch::kind_of(const KindHead& head, const TraceEvent& event) {
  std::uint64_t hash = XXH3_64bits(&head, sizeof head);
  for (const std::string_view text : {event.name, event.category, event.task_type})
    hash = text.empty() ? hash + 1 : XXH3_64bits_withSeed(text.data(), text.size(), hash);
  if (const auto known = kinds_.find(hash); known != kinds_.end()) return known->second;
  if (kinds_.size() == most_remembered) kinds_.clear();
  return kinds_[hash] = learn_kind(head, event);
}

EventBatch::KnownKind EventBatch::learn_kind(const KindHead& head, const TraceEvent& event) {
  const std::string_view name = without_addresses(event.name, name_);
  const std::optional<std::int64_t> step = step_of_marker(name);
  Role role = step ? Role::step : Role::span;
  if (event.category == "enqueue") role = Role::enqueue;
  if (event.category == "dequeue") role = Role::dequeue;
  if (moves_data(name)) role = Role::transfer;
  if (waits_for_peer(name)) role = Role::wait;
  return {intern(keys_.kinds,
                 {bytes_of(head), name, within_limit(event.category), within_limit(event.task_type)}, key_),
          role, step.value_or(0)};
}

// A stack comes down to its innermost user frame, and the files of all its user frames.
SharedNames::Id EventBatch::intern_stack(std::string_view quoted) {
  if (quoted.empty()) return no_key;
  if (stacks_.size() == most_remembered) stacks_.clear();
  const auto [known, is_new] = stacks_.try_emplace(hash_of(quoted), no_key);
  if (!is_new) return known->second;

  const std::string stack = unquoted(quoted);
  std::string key;
  std::set<std::string_view> files;
  for (std::string_view rest = stack; !rest.empty();) {
    const std::string_view frame = within_limit(csv::trimmed(rest.substr(0, rest.find(';'))));
    rest.remove_prefix(std::min(rest.find(';'), rest.size() - 1) + 1);
    if (!is_user_frame(frame)) continue;
    if (key.empty()) append_text(key, frame);
    files.insert(file_of_frame(frame));
  }
  for (const std::string_view file : files) append_text(key, file);
  return known->second = key.empty() ? no_key : intern(keys_.texts, key);
}

// Each value is kept once, and a list holds its id.
SharedNames::Id EventBatch::intern_arguments(const TraceEvent& event, const EventArguments& arguments) {
  std::string list;
  const auto add_argument = [&](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    append_text(list, within_limit(name));
    append_text(list, bytes_of(intern(keys_.texts, value)));
  };
  for (const auto& [name, value] : arguments | std::views::take(32)) add_argument(name, value);
  add_argument("Call stack", event.quoted_stack);
  add_argument("data_type", event.data_type);
  if (event.count >= 0) add_argument("count", std::to_string(event.count));
  if (event.peer >= 0) add_argument("dst rank", std::to_string(event.peer));
  return list.empty() ? no_key : intern(keys_.texts, list);
}

KindId EventBatch::add_kind(SharedNames::Id key, TimelineEvents& timeline) const {
  std::string_view texts = keys_.kinds.text(key);
  const auto head = value_in<KindHead>(next_text(texts));
  RawKind kind{.thread = timeline.thread_of(head.thread),
               .name = timeline.texts.intern(next_text(texts)),
               .category = timeline.texts.intern(next_text(texts)),
               .task_type = timeline.texts.intern(next_text(texts)),
               .bytes = head.bytes};
  if (head.stack != no_key) {
    std::string_view frames = keys_.texts.text(head.stack);
    kind.frame = timeline.texts.intern(next_text(frames));
    while (!frames.empty()) timeline.user_files.emplace(next_text(frames));
  }
  if (head.arguments != no_key) {
    std::vector<Argument> arguments;
    std::string stack;
    for (std::string_view list = keys_.texts.text(head.arguments); !list.empty();) {
      const std::string_view name = next_text(list);
      std::string_view value = keys_.texts.text(value_in<SharedNames::Id>(next_text(list)));
      if (name == "Call stack") value = stack = unquoted(value);
      arguments.push_back({name, within_limit(value)});
    }
    kind.arguments = timeline.catalog.add_arguments(arguments);
  }
  return timeline.add_kind(kind);
}

void EventBatch::move_to(TimelineEvents& timeline, Problems& problems) {
  for (const Record& record : records_) move_record(record, timeline);
  for (Naming& naming : namings_) {
    if (naming.what == "process_name") timeline.process_names[naming.thread.pid] = std::move(naming.text);
    if (naming.what == "process_labels") timeline.process_labels[naming.thread.pid] = std::move(naming.text);
    if (naming.what == "thread_name") timeline.thread_names[naming.thread] = std::move(naming.text);
    limits::threads.check(std::max(
        {timeline.process_names.size(), timeline.process_labels.size(), timeline.thread_names.size()}));
  }
  problems.add(damaged_events, 0, damaged_);
  clear();
}

inline void EventBatch::move_record(const Record& record, TimelineEvents& timeline) {
  const auto [start, end, value, key, role] = record;
  if (role == Role::counter) {
    const std::uint32_t counter = keys_.counter_numbers(key, [&] {
      std::string_view texts = keys_.texts.text(record.key);
      const auto pid = value_in<std::int64_t>(next_text(texts));
      return timeline.counter_of(pid, std::string(next_text(texts)));
    });
    timeline.dump.counters.add({start, std::bit_cast<double>(value), counter});
    return;
  }
  const KindId kind = keys_.kind_numbers(key, [&] { return add_kind(record.key, timeline); });
  const PlaceId thread = timeline.kinds[kind].thread;
  if (role == Role::flow_start || role == Role::flow_end) {
    (role == Role::flow_start ? timeline.flow_starts : timeline.flow_ends)
        .add({static_cast<std::uint64_t>(value), start, thread});
    return;
  }
  timeline.add_span(start, end, kind);
  if (role == Role::span) return;
  if (role == Role::enqueue || role == Role::dequeue) {
    (role == Role::enqueue ? timeline.enqueues : timeline.dequeues).add({value, start, end, thread});
  } else if (role == Role::step) {
    timeline.host_steps[value] = {start, end};
  } else {
    timeline.parts.add({start, end, thread, peer_rank(value), role == Role::transfer});
  }
}

}  // namespace ada::capture
