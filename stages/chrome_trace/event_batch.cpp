#include "stages/chrome_trace/event_batch.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "grammars/common/csv.hpp"
#include "grammars/common/torch_names.hpp"
#include "stages/model/find_or_add.hpp"

namespace ada::chrome_trace {
namespace {

constexpr std::size_t most_remembered = 8192;
constexpr std::size_t most_arguments = 32;
constexpr std::uint32_t detail_bits = 0xFF'FFFF;

// A long value is cut, as it is only there to be looked at.
std::string_view within_limit(std::string_view text) { return text.substr(0, limits::name_length.most); }

}  // namespace

bool EventBatch::add(std::string_view events) {
  const auto [old_records, old_namings, old_damaged] = std::tuple(records.size(), namings.size(), damaged);
  if (parser_.parse(events, [this](const Event& event) { add_event(event); })) return true;
  records.resize(old_records);
  namings.resize(old_namings);
  damaged = old_damaged;
  return false;
}

void EventBatch::clear() {
  records.clear();
  namings.clear();
  stacks.clear();
  stack_places_.clear();
  damaged = 0;
}

void EventBatch::add_event(const Event& event) {
  const bool is_named =
      event.name.size() <= limits::name_length.most && event.label.size() <= limits::name_length.most;
  if (event.phase == 'M' && is_named) {
    namings.push_back({{event.pid, event.tid}, std::string(event.name), std::string(event.label)});
  } else if (!is_named || event.start < 0 || event.phase == 0 || event.phase == 'B' || event.phase == 'E' ||
             (event.phase == 'X' && event.duration < 0)) {
    ++damaged;
  } else if (event.phase == 'C') {
    add_counter(event);
  } else {
    dialect_.add(event, *this);
  }
}

SharedNames::Id EventBatch::add_span(const Event& event, const SpanDetails& details) {
  Record record{event.start, event.start + event.duration, 0, kind_key(event, details), RecordType::span};
  if (shows_arguments_ && details.stack.size() > 2) {
    const auto [place, is_new] = stack_places_.try_emplace(hash_of(details.stack), stacks.size() + 1);
    if (is_new) stacks.emplace_back(details.stack);
    record.detail = place->second & detail_bits;
  }
  records.push_back(record);
  if (const std::optional<StepNumber> step =
          event.name.starts_with('P') ? torch::step_of_marker(event.name) : std::nullopt)
    add_link(event, record.key, RecordType::step, *step);
  return record.key;
}

void EventBatch::add_flow(const Event& event, RecordType source, RecordType target) {
  const ThreadKey thread{event.pid, event.tid};
  records.push_back({event.start, 0, static_cast<std::int64_t>(event.flow),
                     keys::intern(keys_.kinds, keys::bytes_of(thread)),
                     event.phase == 's' ? source : target});
}

// Each value is a counter of its own. An arg such as acc_id says which unit the others are of.
void EventBatch::add_counter(const Event& event) {
  const auto is_unit = [](const Argument& value) { return value.name.ends_with("_id"); };
  const auto unit = std::ranges::find_if(event.all_args, is_unit);
  for (const Argument& value : event.all_args) {
    const std::optional<double> number = csv::parse_real(text_of(value.value));
    if (!number || is_unit(value)) continue;
    name_ = event.name;
    if (value.name != "value" && value.name != event.name) name_.append(" ").append(value.name);
    if (unit != event.all_args.end()) name_.append(" ").append(text_of(unit->value));
    records.push_back({event.start, 0, std::bit_cast<std::int64_t>(*number),
                       keys::intern(keys_.texts, {keys::bytes_of(event.pid), name_}, key_),
                       RecordType::counter});
  }
}

SharedNames::Id EventBatch::kind_key(const Event& event, const SpanDetails& details) {
  const KindHead head{{event.pid, event.tid},
                      details.numbers,
                      intern_stack(details.stack),
                      shows_arguments_ ? intern_arguments(event, details.stack) : SharedNames::absent};
  std::uint64_t hash = XXH3_64bits(&head, sizeof head);
  for (const std::string_view text :
       {event.name, event.category, details.texts[0], details.texts[1], details.texts[2]})
    hash = text.empty() ? hash + 1 : XXH3_64bits_withSeed(text.data(), text.size(), hash);
  if (const auto known = kinds_.find(hash); known != kinds_.end()) return known->second;
  if (kinds_.size() == most_remembered) kinds_.clear();
  return kinds_[hash] =
             keys::intern(keys_.kinds,
                          {keys::bytes_of(head), torch::without_addresses(event.name, name_),
                           within_limit(event.category), within_limit(text_of(details.texts[0])),
                           within_limit(text_of(details.texts[1])), within_limit(text_of(details.texts[2]))},
                          key_);
}

SharedNames::Id EventBatch::intern_stack(std::string_view written) {
  if (written.empty()) return SharedNames::absent;
  if (frames_.size() == most_remembered) frames_.clear();
  return find_or_add(frames_, hash_of(written), [&] {
    const std::string frames = user_frames_of(written.starts_with('"') ? text_of(written) : "");
    return frames.empty() ? SharedNames::absent : keys::intern(keys_.texts, frames);
  });
}

// Each value is kept once, and a list holds its id. Stacks are too many and too long for that.
SharedNames::Id EventBatch::intern_arguments(const Event& event, std::string_view stack) {
  std::string list;
  for (std::size_t count = 0; const auto& [name, value] : event.all_args) {
    if (value.data() == stack.data() || !dialect_.shows(name) || ++count > most_arguments) continue;
    keys::append_text(list, within_limit(name));
    keys::append_text(list, keys::bytes_of(keys::intern(keys_.texts, value)));
  }
  return list.empty() ? SharedNames::absent : keys::intern(keys_.texts, list);
}

}  // namespace ada::chrome_trace
