#include "sinks/trace/perfetto_packets.hpp"

#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "core/text/protobuf.hpp"
#include "core/text/text.hpp"

namespace ada::perfetto {
namespace {

using protobuf::Writer;

// Field numbers and constants, from protos/perfetto/trace/ of github.com/google/perfetto.
constexpr int trace_packet = 1;
namespace packet_field {
constexpr int clock_snapshot = 6, timestamp = 8, sequence_id = 10, track_event = 11, interned_data = 12,
              sequence_flags = 13, defaults = 59, track_descriptor = 60;
constexpr int default_clock_id = 58;
}  // namespace packet_field
namespace clock_field {
constexpr int clocks = 1;
constexpr int id = 1, timestamp = 2, is_incremental = 3;
}  // namespace clock_field
namespace track_field {
constexpr int uuid = 1, name = 2, process = 3, thread = 4, parent_uuid = 5, counter = 8;
constexpr int pid = 1, tid = 2, thread_name = 5, process_name = 6;
}  // namespace track_field
namespace event_field {
constexpr int category_iids = 3, annotations = 4, type = 9, name_iid = 10, track_uuid = 11,
              counter_value = 30, double_counter_value = 44, flow_ids = 47;
}  // namespace event_field
namespace annotation_field {
constexpr int name_iid = 1, int_value = 4, string_value_iid = 17;
}  // namespace annotation_field
namespace interned_field {
constexpr int categories = 1, names = 2, annotation_names = 3, annotation_values = 29;
constexpr int iid = 1, text = 2;
}  // namespace interned_field
namespace event_type {
constexpr int begin = 1, end = 2, instant = 3, counter = 4;
}  // namespace event_type

constexpr int state_cleared = 1, needs_state = 2;
constexpr int boot_clock = 6, own_clock = 64;

// Our processes are made up. Linux gives no thread an id this high, so none is taken for a main thread.
constexpr std::int32_t pid_base = 5'000'000;

// Only if the number would be shown as the same text.
std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number >= 0 && std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

}  // namespace

template <class Describe>
Uuid Packets::add_descriptor(Describe describe) {
  Writer trace(bytes_);
  Writer packet(trace, trace_packet);
  Writer track(packet, packet_field::track_descriptor);
  track.add_varint(track_field::uuid, ++tracks_);
  describe(track);
  return tracks_;
}

Group Packets::add_group(std::string_view name) {
  return {.uuid =
              add_descriptor([&](Writer& track) { track.add_bytes(track_field::name, valid_utf8(name)); })};
}

Group Packets::add_process(std::string_view name) {
  const std::int32_t pid = pid_base + ++processes_;
  const Uuid uuid = add_descriptor([&](Writer& track) {
    Writer process(track, track_field::process);
    process.add_varint(track_field::pid, pid);
    process.add_bytes(track_field::process_name, valid_utf8(name));
  });
  return {.uuid = uuid, .pid = pid};
}

Uuid Packets::add_thread(std::string_view name, std::int32_t tid, const Group& process) {
  return add_descriptor([&](Writer& track) {
    Writer thread(track, track_field::thread);
    thread.add_varint(track_field::pid, process.pid);
    thread.add_varint(track_field::tid, tid);
    thread.add_bytes(track_field::thread_name, valid_utf8(name));
  });
}

Uuid Packets::add_track(std::string_view name, const Group& group) {
  return add_descriptor([&](Writer& track) {
    track.add_bytes(track_field::name, valid_utf8(name));
    track.add_varint(track_field::parent_uuid, group.uuid);
  });
}

Uuid Packets::add_counter(std::string_view name, const Group& group) {
  return add_descriptor([&](Writer& track) {
    track.add_bytes(track_field::name, valid_utf8(name));
    track.add_varint(track_field::parent_uuid, group.uuid);
    track.add_bytes(track_field::counter, {});
  });
}

// The first packet sets a clock of our own to the trace's clock, at 0 on both.
Sequence::Sequence(Packets& packets) : bytes_(packets.bytes_), id_(++packets.sequences_) {
  Writer trace(bytes_);
  Writer packet(trace, trace_packet);
  packet.add_varint(packet_field::sequence_id, id_);
  packet.add_varint(packet_field::sequence_flags, state_cleared);
  Writer(packet, packet_field::defaults).add_varint(packet_field::default_clock_id, own_clock);
  Writer snapshot(packet, packet_field::clock_snapshot);
  for (const int id : {boot_clock, own_clock}) {
    Writer clock(snapshot, clock_field::clocks);
    clock.add_varint(clock_field::id, id);
    clock.add_varint(clock_field::timestamp, 0);
    clock.add_varint(clock_field::is_incremental, id == own_clock);
  }
}

template <class Text>
std::uint32_t Sequence::intern(TextIds<Text>& ids, int table, Text text) {
  const auto [entry, is_new] = ids.try_emplace(std::move(text), static_cast<std::uint32_t>(ids.size() + 1));
  if (is_new) {
    Writer tables(unsent_texts_);
    Writer interned(tables, table);
    interned.add_varint(interned_field::iid, entry->second);
    interned.add_bytes(interned_field::text, valid_utf8(entry->first));
  }
  return entry->second;
}

std::string Sequence::make_label(std::string name, std::string_view category,
                                 std::span<const Argument> arguments) {
  std::string label;
  Writer event(label);
  event.add_varint(event_field::name_iid, intern(names_, interned_field::names, std::move(name)));
  if (!category.empty())
    event.add_varint(event_field::category_iids, intern(categories_, interned_field::categories, category));
  for (const Argument& argument : arguments) {
    Writer annotation(event, event_field::annotations);
    annotation.add_varint(annotation_field::name_iid,
                          intern(argument_names_, interned_field::annotation_names, argument.name));
    if (const std::optional<std::int64_t> number = whole_number(argument.value)) {
      annotation.add_varint(annotation_field::int_value, *number);
    } else {
      annotation.add_varint(annotation_field::string_value_iid,
                            intern(argument_values_, interned_field::annotation_values, argument.value));
    }
  }
  return label;
}

template <class Describe>
void Sequence::add_event(Nanos time, int type, Uuid track, std::string_view label, Describe describe) {
  Writer trace(bytes_);
  Writer packet(trace, trace_packet);
  packet.add_varint(packet_field::timestamp, time - std::exchange(time_, time));
  packet.add_varint(packet_field::sequence_id, id_);
  if (!label.empty()) packet.add_varint(packet_field::sequence_flags, needs_state);
  if (!unsent_texts_.empty()) packet.add_bytes(packet_field::interned_data, std::exchange(unsent_texts_, {}));
  Writer event(packet, packet_field::track_event);
  event.add_varint(event_field::type, type);
  event.add_varint(event_field::track_uuid, track);
  bytes_ += label;
  describe(event);
}

[[gnu::flatten]] void Sequence::add_slice_event(Nanos time, int type, Uuid track, std::string_view label,
                                                std::span<const FlowId> flows) {
  add_event(time, type, track, label, [&](Writer& event) {
    for (const FlowId flow : flows) event.add_fixed64(event_field::flow_ids, flow);
  });
}

void Sequence::begin_slice(Nanos time, Uuid track, std::string_view label, std::span<const FlowId> flows) {
  add_slice_event(time, event_type::begin, track, label, flows);
}

void Sequence::end_slice(Nanos time, Uuid track) { add_slice_event(time, event_type::end, track, {}, {}); }

void Sequence::add_instant(Nanos time, Uuid track, std::string_view label, std::span<const FlowId> flows) {
  add_slice_event(time, event_type::instant, track, label, flows);
}

[[gnu::flatten]] void Sequence::set_counter(Nanos time, Uuid track, double value) {
  add_event(time, event_type::counter, track, {}, [&](Writer& event) {
    // Most values are whole, and shorter as integers.
    if (value >= 0 && value < 0x1p49 && value == std::floor(value)) {
      event.add_varint(event_field::counter_value, static_cast<std::int64_t>(value));
    } else {
      event.add_double(event_field::double_counter_value, value);
    }
  });
}

}  // namespace ada::perfetto
