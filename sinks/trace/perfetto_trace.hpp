#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "sinks/output/growing_file.hpp"
#include "sinks/trace/perfetto_packets.hpp"

namespace ada::perfetto {

// A trace file that any number of recordings are written to, one after another.
class Trace {
 public:
  explicit Trace(const GrowingFile& file) : file_(file) {}

  // Recordings share a group of the same title.
  Group group(const std::string& title, bool is_process);
  // For a track that is in use during `time`. Recordings share it if the earlier one has ended by then.
  Uuid first_lane(const Track& track, const Group& group, Window time);

  // To be called between events.
  void write_if_full();
  void finish();

  Packets packets;
  FlowId last_flow = 0;
  std::int64_t spans = 0;

 private:
  struct SharedLane {
    Uuid uuid = 0;
    Nanos free_from = 0;
  };

  void write();

  GrowingFile file_;
  std::map<std::string, Group> groups_;
  std::map<std::pair<Uuid, std::string>, SharedLane> first_lanes_;  // by group and title
};

}  // namespace ada::perfetto
