#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stages/job/groups.hpp"
#include "stages/job/links.hpp"
#include "stages/job/rank_work.hpp"

namespace ada {

// Sums over communication ops; see Match.
struct Delay {
  Nanos late = 0;
  Nanos waited = 0;
  Nanos late_at_start = 0;  // of `late`: in the first op that a capture has of a group

  void add(const Delay& other) {
    late = saturating_add(late, other.late);
    waited = saturating_add(waited, other.waited);
    late_at_start = saturating_add(late_at_start, other.late_at_start);
  }
};

struct JobStall : OwnStall {
  std::int64_t rank = 0;   // that was idle for longest
  std::int64_t ranks = 1;  // how many were idle in it
};

// Who waited for whom, in a job whose ranks are devices.
struct Lateness {
  struct Step : TimeSplit {
    Delay delay;
    bool is_captured = false;
    Nanos seen_waiting = 0;      // also for ranks that were not captured, where the ops' parts show it
    Nanos waited_in_common = 0;  // in the ops that no member's capture lacks

    // These add up to `communication`.
    [[nodiscard]] Nanos waiting() const { return std::min(communication, seen_waiting); }
    [[nodiscard]] Nanos transfer() const { return communication - waiting(); }
  };

  struct Rank : Delay {
    std::int64_t rank = 0;
    TimeSplit time;
    std::vector<Step> steps;            // one for each of Lateness::steps
    std::uint64_t op_types = 0;         // a hash of the types of its kernels; 0 if it has none
    std::size_t peers = 0;              // the same for ranks that groups connect, however indirectly
    std::optional<std::int64_t> stage;  // of a pipeline
    Nanos bubble = 0;                   // in point-to-point ops, and not transfer
    bool is_matched = false;            // with another rank, in any op
    bool lost_records = false;

    [[nodiscard]] Nanos waiting() const;  // in all its steps, with the bubble
  };

  struct InGroup : Delay {
    Groups::Id group = 0;
    std::size_t rank = 0;  // an index in `ranks`
    bool is_matched = false;
  };

  // A member that others were seen to wait for.
  struct Awaited {
    Member member;
    Groups::Id group = 0;
    bool is_captured = false;
    Nanos wait = 0;  // over the ops, the longest that any rank waited for it
    // The wait of the last captured rank to arrive, which no captured rank caused. The group's first op is
    // kept apart, as a wait there may only mean that a profiler started later.
    Nanos wait_of_all = 0;
    Nanos wait_at_start = 0;
  };

  // The captured ranks of a pipeline stage, and the means of their times.
  struct Stage {
    std::int64_t number = 0;
    std::vector<std::size_t> ranks;
    TimeSplit time;
    Nanos bubble = 0;
    Nanos waiting = 0;
  };

  std::vector<std::string> steps;  // "13", or "10-19" where there are too many to keep apart
  // For each of `steps`: whether the captures begin or end at different points of the step. The ranks' times
  // in it then compare only as shares.
  std::vector<bool> is_cut_unevenly;
  std::vector<Rank> ranks;  // by rank
  Groups groups;
  std::vector<InGroup> in_groups;         // by group, then rank
  std::vector<Awaited> waited_for;        // the longest wait first
  std::vector<RankLink> links;            // the costliest first
  std::vector<JobStall> stalls;           // the longest first
  std::vector<JobFinding> findings;       // of the ranks
  std::set<std::string> found_exchanges;  // the types of those that only their behaviour shows
  Nanos noise = 0;                        // a delay up to this is not named
  std::int64_t collectives = 0;           // each rank's counts
  std::int64_t unmatched = 0;
  std::optional<std::int64_t> world_size;
  bool has_point_to_point = false;
  bool ignores_steps = false;  // as only some ranks have them

  // Ranks that stall together lose that time only once, so they share one item.
  void add_stall(std::int64_t rank, const OwnStall& stall, bool has_steps);
  // Ranks come in ascending order.
  void add_finding(std::int64_t rank, JobFinding finding);

  // The index in `ranks`.
  [[nodiscard]] std::optional<std::size_t> find(const Member& member) const;
  // The ranks at these indexes, ascending.
  [[nodiscard]] std::vector<std::int64_t> numbers_of(const std::vector<std::size_t>& indexes) const;
  // The first stage first. Empty without a pipeline.
  [[nodiscard]] std::vector<Stage> stages() const;
  [[nodiscard]] bool has_uneven_cuts() const { return std::ranges::count(is_cut_unevenly, true) > 0; }
  // Null if no such wait is above the noise.
  [[nodiscard]] const Awaited* longest_uncaptured(Nanos Awaited::* wait) const;
};

}  // namespace ada
