#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <vector>

#include "stages/capture/raw/reading/metadata.hpp"
#include "stages/model/job_facts.hpp"

namespace ada::capture::raw {

// Sums what the parts of collectives moved between ranks, as the vendor's communication matrix does.
class TrafficSums {
 public:
  explicit TrafficSums(const Texts& texts)
      : copy_(texts.intern("Memcpy")), reduction_(texts.intern("Reduce_Inline")) {}

  // The parts of one plane come in order.
  void add(std::int64_t plane, const PartWork& part, Nanos start, Nanos end, bool is_point_to_point);
  void end_collective() { sending_.clear(); }

  void add_to(JobFacts& job) const;

 private:
  // Payloads in a row, which have arrived once some further parts have ended.
  struct Sending {
    PartWork first;
    Nanos start;
    std::uint64_t bytes;
    int later_parts;
  };

  void count(const PartWork& part, std::string_view transport, std::uint64_t bytes, Nanos time);

  TextId copy_;
  TextId reduction_;
  std::map<std::int64_t, Sending> sending_;  // by plane
  std::map<std::tuple<Hash, std::uint32_t, std::uint32_t, std::string_view>, std::pair<std::int64_t, Nanos>>
      sums_;
};

}  // namespace ada::capture::raw
