#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "stages/job/collective_batch.hpp"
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

// Finds the partner of each send and receive. Their names do not tell it: the two differ, and a stage in the
// middle of a pipeline counts twice as many ops as those at its ends. But partners end together.
class SendPairer {
 public:
  explicit SendPairer(const Budget& budget) : space_(budget.share(4)) {}

  void add(const PeerOp& op) { sorter_.add(op); }

  // Gives all ops to the matcher, partners under one kind and serial. `stages` has one for each rank.
  void pair(std::span<const std::optional<std::int64_t>> stages, std::int64_t stage_count, Matcher& matcher);

 private:
  using Ops = std::span<PeerOp>;  // of one rank, by end

  void pair_group(Ops all);
  [[nodiscard]] bool are_of_long_pipeline(std::span<const Ops> ranks) const;
  [[nodiscard]] bool are_neighbours(Ops one, Ops other) const;
  void pair_by_order(std::span<const Ops> ranks);
  void pair_along_chain(std::vector<Ops> ranks);
  void pair_by_time(Ops one, Ops other, Nanos skew);
  void give_number(PeerOp& op) const;

  SortSpace space_;
  ExternalSorter<PeerOp, ByKey<&PeerOp::order>> sorter_{space_};
  std::span<const std::optional<std::int64_t>> stages_;
  std::int64_t stage_count_ = 0;
  std::uint32_t serial_ = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Nanos>
      skews_;  // between two ranks' clocks, as last found
};

}  // namespace ada
