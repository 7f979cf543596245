#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include "pipeline/graph/read_recordings.hpp"

namespace ada {

// Numbers the dumps of all followed logs, and knows those that have been reported. A dump is known by its
// rank and its first record, within a family of logs (see LogFamilies).
class DumpHistory {
 public:
  // Where a file's dumps come from. Each reading from a file's start needs a new one.
  struct Origin {
    std::size_t log = 0;
    std::uint64_t family = 0;
    boost::container::flat_map<std::optional<int>, std::uint64_t> latest;  // each rank's last dump
  };
  // Under which its reports are written.
  struct Name {
    std::size_t log;
    std::int64_t number;

    bool operator==(const Name&) const = default;
  };

  // Nothing for a dump that has been reported. One that was cut keeps its name if more of it comes.
  std::optional<Name> name_of(const Recording& dump, Origin& origin);

 private:
  struct CutDump {
    Name name;
    std::int64_t records;
  };

  std::map<std::size_t, RecordingCounter> counters_;  // by log
  boost::unordered_flat_set<std::uint64_t> whole_;
  std::map<std::uint64_t, CutDump> cut_;
};

}  // namespace ada
