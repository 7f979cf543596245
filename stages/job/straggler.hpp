#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "stages/job/lateness.hpp"

namespace ada {

// Ranks are places in Lateness::ranks.
struct Straggler {
  enum class Cause : std::uint8_t { computing, free, late_start, link, unknown };
  static constexpr std::array<std::string_view, 5> cause_names{"computing", "free", "late_start", "link",
                                                               "unknown"};

  std::size_t rank = 0;
  Nanos own_lateness = 0;
  Nanos excess_work = 0;          // how much longer than its median peer it computed or was free
  bool is_within_stage = false;   // it stands out among the ranks of its pipeline stage
  bool is_within_spread = false;  // many ranks differ about as much
  std::vector<std::size_t> nearly_as_late;
  Cause cause = Cause::unknown;

  // A typical peer that it is compared with, and both their times in the steps that they share.
  std::size_t reference = 0;
  TimeSplit time;
  TimeSplit reference_time;
  // Whose ops explain it: its own, or if it has none, those of a rank that is nearly as late.
  std::size_t example = 0;

  [[nodiscard]] std::string_view cause_name() const { return cause_names[static_cast<std::size_t>(cause)]; }
};

// What holds a job up.
struct Bottleneck {
  enum class Kind : std::uint8_t { none, straggler, link, uncaptured };
  static constexpr std::array<std::string_view, 4> kind_names{"none", "straggler", "link", "uncaptured"};

  Kind kind = Kind::none;  // the costliest of the three below
  Nanos noise = 0;         // what costs no more than this is not named

  std::optional<Straggler> straggler;
  std::optional<RankLink> link;
  std::optional<Member> link_end;  // the end of `link` that has other slow links too, if only one has
  std::optional<Lateness::Awaited> uncaptured;

  [[nodiscard]] std::string_view kind_name() const { return kind_names[static_cast<std::size_t>(kind)]; }
};

// What a pipeline of equal stages would save at most: the heaviest stage's computing less the mean stage's.
Nanos imbalance_of(const Lateness& job);

Bottleneck find_bottleneck(const Lateness& job, Nanos median_wall);

}  // namespace ada
