#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "stages/job/lateness.hpp"
#include "stages/job/matching/matcher.hpp"

namespace ada {

// What the ops of one Arrival::kind have in common.
struct OpKind {
  Groups::Id group = 0;
  bool is_exchange = false;
  bool is_point_to_point = false;
};

// Adds matches up into a job's Lateness: by rank, step and group.
class DelaySums {
 public:
  static constexpr std::size_t no_column = ~std::size_t{0};

  // `columns` has the place in Lateness::steps of each Arrival::step.
  DelaySums(Lateness& job, std::span<const OpKind> kinds, std::span<const std::size_t> columns);

  // Those of one kind and step come in a row.
  void add(const Match& match);
  // Returns the share of ops that some members of their group lack.
  double finish();

 private:
  // One rank's sums over the current kind and step.
  struct Sums : Delay {
    Nanos seen_waiting = 0;
    Nanos waited_in_fullest = 0;
    std::size_t fullest = 0;  // the most ranks in any of its matches; 0 if it had none
  };
  struct Unpaired {
    std::int64_t count = 0;
    Nanos total = 0;
    Nanos shortest = forever;  // of all the rank's point-to-point ops
  };
  // The arrivals of a step, if every member had every op, and those that are missing.
  struct Coverage {
    std::int64_t expected = 0;
    std::int64_t missing = 0;
  };
  struct Wait {
    std::int64_t match = 0;  // the latest that named this member
    Nanos in_match = 0;
    Nanos total = 0;
    Nanos of_all = 0;
    Nanos at_start = 0;
  };

  void add_bubble(const Match& match);
  Wait& add_wait(Groups::Id group, const Arrival& arrival);
  void close_series();
  void list_groups();
  void list_waits();
  double find_uneven_cuts();

  Lateness& job_;
  std::span<const OpKind> kinds_;
  std::span<const std::size_t> columns_;
  std::pair<std::uint32_t, std::uint32_t> series_;  // kind and step
  std::size_t most_ = 0;                            // ranks in a match of the series
  std::int64_t series_matches_ = 0;
  std::int64_t series_arrivals_ = 0;
  std::vector<Coverage> coverage_;  // beside Lateness::steps
  std::vector<Sums> sums_;
  std::vector<std::uint32_t> ranks_in_series_;
  std::vector<Unpaired> unpaired_;
  boost::unordered_flat_map<std::pair<Groups::Id, std::uint32_t>, Lateness::InGroup> in_groups_;
  boost::unordered_flat_map<std::pair<Groups::Id, std::int64_t>, Wait> waits_;
  std::int64_t matches_ = 0;
};

}  // namespace ada
