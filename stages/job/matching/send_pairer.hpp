#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "stages/job/collective_batch.hpp"
#include "stages/job/lateness.hpp"
#include "stages/job/matching/matcher.hpp"

namespace ada {

// One rank's side of a point-to-point op.
struct PeerOp {
  Arrival arrival;
  Nanos end = 0;                // by the rank's clock
  std::uint32_t pair_kind = 0;  // the kind that its group's ops have once they are paired
  Direction direction = Direction::both;

  [[nodiscard]] auto order() const {
    return std::tuple(pair_kind, arrival.step, arrival.rank, end, arrival.serial, arrival.kind,
                      arrival.duration);
  }
};

using PeerOpSorter = ExternalSorter<PeerOp, ByKey<&PeerOp::order>>;

// Finds the partner of each send and receive. Their names do not tell it: the two differ, and a stage in the
// middle of a pipeline counts twice as many ops as those at its ends. But partners end together.
// The matcher gets all ops, and partners have the same kind and serial number.
void pair_sends(PeerOpSorter& sorter, std::span<const Lateness::Rank> ranks, std::int64_t stage_count,
                Matcher& matcher);

}  // namespace ada
