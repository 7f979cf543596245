#include "sinks/trace/perfetto_packets.hpp"

#include "core/text/protobuf.hpp"
#include "core/text/text.hpp"

namespace ada {
namespace {

using protobuf::Writer;

// Field numbers, from protos/perfetto/trace/ of github.com/google/perfetto.
namespace field {
constexpr int packet = 1;
constexpr int timestamp = 8, sequence_id = 10, track_event = 11, interned_data = 12, sequence_flags = 13,
              track_descriptor = 60;                        // TracePacket
constexpr int uuid = 1, track_name = 2, parent_uuid = 5;    // TrackDescriptor
constexpr int type = 9, name_iid = 10, track_uuid = 11;     // TrackEvent
constexpr int event_names = 2, iid = 1, interned_name = 2;  // InternedData, EventName
}  // namespace field

constexpr std::uint32_t state_cleared = 1;
constexpr std::uint32_t needs_state = 2;
constexpr std::uint32_t only_sequence = 1;

}  // namespace

std::uint64_t PerfettoPackets::add_track(std::string_view name, std::uint64_t parent) {
  Writer trace(bytes_);
  Writer packet(trace, field::packet);
  packet.add_varint(field::sequence_id, only_sequence);
  Writer track(packet, field::track_descriptor);
  track.add_varint(field::uuid, ++tracks_);
  track.add_bytes(field::track_name, valid_utf8(name));
  if (parent != 0) track.add_varint(field::parent_uuid, parent);
  return tracks_;
}

std::uint64_t PerfettoPackets::add_name(std::string name) {
  unsent_name_ = std::move(name);
  return ++names_;
}

void PerfettoPackets::add_event(Nanos time, Edge edge, std::uint64_t track, std::uint64_t name) {
  Writer trace(bytes_);
  Writer packet(trace, field::packet);
  packet.add_varint(field::timestamp, static_cast<std::uint64_t>(time));
  packet.add_varint(field::sequence_id, only_sequence);
  if (name != 0)
    packet.add_varint(field::sequence_flags, names_sent_ == 0 ? state_cleared | needs_state : needs_state);
  if (name > names_sent_) {
    names_sent_ = name;
    Writer interned(packet, field::interned_data);
    Writer entry(interned, field::event_names);
    entry.add_varint(field::iid, name);
    entry.add_bytes(field::interned_name, valid_utf8(unsent_name_));
  }
  Writer event(packet, field::track_event);
  event.add_varint(field::type, static_cast<int>(edge));
  if (name != 0) event.add_varint(field::name_iid, name);
  event.add_varint(field::track_uuid, track);
}

}  // namespace ada
