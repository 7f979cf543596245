#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stages/compare/op_changes.hpp"
#include "stages/job/diagnosis.hpp"
#include "stages/job/straggler.hpp"

namespace ada {

// Where the time of one or more recordings went. A device is busy while it computes and idle while it is
// free; the times of a host are sums over its threads.
struct Load {
  std::int64_t dumps = 0;
  std::int64_t spans = 0;
  std::int64_t problems = 0;
  Nanos wall = 0;
  Nanos busy = 0;
  Nanos waiting = 0;
  Nanos idle = 0;
  PhaseTimes phases{};

  void add(const Load& other);
};

struct RankLoad : Load {
  std::int64_t rank = 0;
  std::vector<std::string> inputs;
  std::string path;  // of its first input, as the batch was given it
  std::string page;  // its own web page, below the output folder; empty if there is none
};

struct BatchFacts {
  struct MissingInput {
    std::string name;
    std::optional<std::int64_t> shard;
    std::string reason;
  };

  std::string folder;  // the name of the one that holds all inputs, if that is known
  std::int64_t shards = 1;
  std::vector<std::int64_t> missing_shards;  // that did not finish
  std::vector<MissingInput> missing;
  std::vector<std::string> skipped;  // files that held no dump
};

// A round is one of several profiles of a job, and a run is a capture that is no rank of any.
enum class JobType : std::uint8_t { job, round, run };
inline constexpr std::array<std::string_view, 3> job_type_names{"job", "round", "run"};

// All ranks of one job together. Most batches hold one.
struct Job {
  std::string name;  // empty for the only job of a batch
  JobType type = JobType::job;
  std::string format;
  bool is_about_device = false;
  std::vector<RankLoad> ranks;  // by rank
  OpTable ops;
  std::vector<std::string> events;                 // in order of first span
  std::span<const std::string_view> whole_events;  // see Catalog

  // Indexes in `ranks`. Of an even number, the median is the lower.
  std::size_t median = 0;
  std::size_t busiest = 0;
  Comparison difference;  // from reference() to the straggler, the largest excess first

  // Only if the ranks are devices. Its ranks have the same indexes as `ranks`.
  std::optional<Lateness> lateness;
  std::vector<RankDelay> delays;
  std::optional<Straggler> late_rank;
  // How the late rank differs from its reference, the largest excess first.
  std::vector<Change> computing_difference;  // by op type
  std::vector<Change> free_difference;       // by source line and cause
  std::vector<Change> part_difference;       // by part of the model
  KernelDifference kernel_difference;
  Diagnosis diagnosis;

  std::string filter;                          // as flags
  bool filter_hides_tasks = false;             // so the ranks' times do not add up to their steps
  std::vector<std::int64_t> unfiltered_ranks;  // left out, as the filter could not cut their totals
  bool lacks_collectives = false;              // they were not stored, so nobody can be called late
  bool has_uncertain_ranks = false;            // the inputs may not be one job

  BatchFacts batch;  // only the last job of a batch has them
  std::vector<std::string> warnings;

  [[nodiscard]] Load total() const;
  // Sets `median` and `busiest`. There is a rank.
  void find_median_and_busiest();
  // Sets `lateness`, `delays` and `late_rank`.
  void set_lateness(Lateness found);
  // How much busier than the median rank, as a share of that one's time, if it has any.
  [[nodiscard]] std::optional<double> excess(const RankLoad& rank) const;
  // The least excess() that names a straggler: 5%, or more where the ranks differ much anyway.
  [[nodiscard]] double excess_beyond_noise() const;
  [[nodiscard]] Nanos median_wall() const;
  // Whether the ranks communicate. Then the straggler is the one that is late, and otherwise the busiest.
  [[nodiscard]] bool is_judged_by_lateness() const {
    return lateness && lateness->collectives > 0 && !filter_hides_tasks;
  }
  // Indexes in `ranks`: the rank that stands out, and the one that it is compared with.
  [[nodiscard]] std::optional<std::size_t> straggler() const;
  [[nodiscard]] std::size_t reference() const { return late_rank ? late_rank->reference : median; }
  // The ranks below world_size that have no capture.
  [[nodiscard]] std::vector<std::int64_t> uncaptured_ranks() const;
  [[nodiscard]] std::int64_t world_size() const { return lateness ? lateness->world_size.value_or(0) : 0; }
};

}  // namespace ada
