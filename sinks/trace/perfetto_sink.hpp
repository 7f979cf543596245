#pragma once

#include <map>

#include "sinks/output/growing_file.hpp"
#include "sinks/trace/perfetto_packets.hpp"

namespace ada {

// A trace file that any number of dumps are written to, one after another. Those with the same label share
// their tracks' group, and tracks too where their times allow.
struct PerfettoTrace {
  struct Lane {
    std::uint64_t id;
    Nanos free_from;
  };

  GrowingFile file;
  PerfettoPackets packets;
  std::map<std::string, std::uint64_t> groups;                        // by title
  std::map<std::pair<std::uint64_t, std::string>, Lane> first_lanes;  // by group and title
};

// Takes plain rows. `label`, such as "rank 3", leads the titles of the dump's groups; it may be empty.
std::unique_ptr<Sink> make_perfetto_sink(PerfettoTrace& trace, const Dump& dump, const Filter& filter,
                                         std::string label);

}  // namespace ada
