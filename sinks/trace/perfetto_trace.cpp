#include "sinks/trace/perfetto_trace.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/text/protobuf.hpp"
#include "sinks/output/deflate.hpp"

namespace ada::perfetto {
namespace {

// A packet must not be cut, as each group is read by itself.
[[gnu::flatten]] std::vector<std::string_view> packet_groups(std::string_view packets) {
  constexpr std::size_t group_size = 128 << 10;
  std::vector<std::string_view> groups;
  protobuf::Reader reader(packets);
  while (const std::optional<protobuf::Field> packet = reader.next_field()) {
    const std::size_t size =
        static_cast<std::size_t>(packet->bytes.data() - packets.data()) + packet->bytes.size();
    if (size < group_size && !reader.empty()) continue;
    groups.push_back(packets.substr(0, size));
    packets.remove_prefix(size);
  }
  return groups;
}

// The same packets, deflated in groups within packets of their own. Perfetto's recorder writes these too, and
// the file remains an ordinary trace.
std::string compressed_packets(std::string_view packets) {
  constexpr int packet_number = 1;
  constexpr int compressed_packets_number = 50;
  const std::vector<std::string_view> groups = packet_groups(packets);
  std::vector<TextBuffer> contents(groups.size());
  tbb::parallel_for(std::size_t{0}, groups.size(),
                    [&](std::size_t i) { deflate(groups[i], Deflated::zlib_stream, contents[i]); });
  std::string bytes;
  protobuf::Writer trace(bytes);
  for (const TextBuffer& content : contents)
    protobuf::Writer(trace, packet_number).add_bytes(compressed_packets_number, content.view());
  return bytes;
}

}  // namespace

Group Trace::group(const std::string& title, bool is_process) {
  Group& group = groups_[title];
  if (group.uuid == 0) group = is_process ? packets.add_process(title) : packets.add_group(title);
  return group;
}

Uuid Trace::first_lane(const Track& track, const Group& group, Window time) {
  SharedLane& lane = first_lanes_[{group.uuid, track.title}];
  // To Perfetto, thread 0 is the kernel's idle task.
  const bool is_thread = group.pid != 0 && !track.on_device && track.nests && track.thread > 0 &&
                         std::in_range<std::int32_t>(track.thread);
  if (lane.uuid == 0 && is_thread) {
    lane.uuid = packets.add_thread(track.title, static_cast<std::int32_t>(track.thread), group);
  } else if (lane.uuid == 0 || lane.free_from > time.from) {
    lane.uuid = packets.add_track(track.title, group);
  }
  lane.free_from = time.to;
  return lane.uuid;
}

void Trace::write_if_full() {
  constexpr std::size_t enough_for_several_threads = 1 << 20;
  if (packets.bytes().size() >= enough_for_several_threads) write();
}

void Trace::finish() {
  // Without a track, a viewer shows nothing that tells an empty trace from a failed one.
  if (groups_.empty()) packets.add_group("No spans");
  write();
  file_.finish();
}

// Only a timeline has processes. Its arguments and names would take it past a fifth of its JSON's size.
void Trace::write() {
  const bool has_timeline =
      std::ranges::any_of(groups_, [](const auto& entry) { return entry.second.pid != 0; });
  if (has_timeline) {
    file_.write(compressed_packets(packets.bytes()));
  } else {
    file_.write(packets.bytes());
  }
  packets.bytes().clear();
}

}  // namespace ada::perfetto
