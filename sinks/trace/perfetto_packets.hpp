#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/model/time.hpp"

namespace ada {

// Encodes Perfetto's native trace: one sequence of TracePackets. Ids are never 0.
class PerfettoPackets {
 public:
  enum class Edge : std::uint8_t { begin = 1, end = 2, instant = 3 };

  // Returns the track's id. `parent` is 0 for a track at the top.
  std::uint64_t add_track(std::string_view name, std::uint64_t parent);
  // Returns the name's id. The name goes out with the next event, which must use it.
  std::uint64_t add_name(std::string name);
  void add_event(Nanos time, Edge edge, std::uint64_t track, std::uint64_t name = 0);

  // What has been encoded since it was last cleared.
  std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
  std::uint64_t tracks_ = 0;
  std::uint64_t names_ = 0;
  std::uint64_t names_sent_ = 0;
  std::string unsent_name_;
};

}  // namespace ada
