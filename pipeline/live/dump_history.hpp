#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <map>
#include <memory>

#include "pipeline/graph/read_dumps.hpp"

namespace ada {

// Numbers the dumps of a followed name, across all the files that it comes to stand for.
class DumpHistory {
 public:
  // Nothing for a dump that has been reported. One that was cut short keeps its number if more of it comes.
  std::optional<std::int64_t> number_of(const Dump& dump);

  // The dumps that follow are from the start of a file.
  void begin_file() { latest_.clear(); }
  // For a log that `other` knew under its former name.
  void share_reported(const DumpHistory& other) { reported_ = other.reported_; }

 private:
  using Fingerprints = boost::unordered_flat_set<std::uint64_t>;
  struct CutDump {
    std::int64_t number;
    std::int64_t records;
  };

  DumpCounter counter_;
  std::shared_ptr<Fingerprints> reported_ = std::make_shared<Fingerprints>();
  std::map<std::uint64_t, CutDump> cut_;
  std::map<std::optional<int>, std::uint64_t> latest_;  // by rank
};

}  // namespace ada
