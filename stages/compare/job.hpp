#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stages/compare/comparison.hpp"

namespace ada {

// Where the time of one or more dumps went.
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
};

struct MissingInput {
  std::string name;
  std::optional<std::int64_t> shard;
  std::string reason;
};

// All ranks of a batch together.
struct Job {
  std::string format;
  bool is_about_device = false;
  std::vector<RankLoad> ranks;  // by rank
  OpTable ops;
  std::vector<std::string> events;                 // in order of first span
  std::span<const std::string_view> whole_events;  // see Catalog

  // Places in `ranks`. Of an even number, the median is the lower.
  std::size_t median = 0;
  std::size_t busiest = 0;
  Comparison difference;  // from the median rank to the busiest

  std::int64_t shards = 1;
  std::vector<std::int64_t> missing_shards;  // that did not finish
  std::vector<MissingInput> missing;
  std::vector<std::string> skipped;  // files that held no dump
  std::vector<std::string> warnings;

  [[nodiscard]] Load total() const;
  // Sets `median` and `busiest`. There is a rank.
  void weigh_ranks();
  // How much busier than the median rank, as a share of that one's time, if it has any.
  [[nodiscard]] std::optional<double> excess(const RankLoad& rank) const;
  // Whether the busiest rank stands out.
  [[nodiscard]] bool has_straggler() const;
};

}  // namespace ada
