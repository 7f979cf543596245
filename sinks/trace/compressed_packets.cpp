#include "sinks/trace/compressed_packets.hpp"

#include <tbb/parallel_for.h>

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

}  // namespace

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

}  // namespace ada::perfetto
