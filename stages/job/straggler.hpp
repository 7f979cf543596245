#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "stages/job/lateness.hpp"

// The rule for a straggler. A rank can hold the others up in three ways: it works longer than the median rank
// of its pipeline stage, its stage computes longer than the mean stage, or it is an end of the slowest link.
// Its delay is the largest of these three times, but no more than it was late. The straggler is the rank with
// the largest delay above the noise. Lateness of its own breaks a tie, so it decides if no rank has a delay.
namespace ada {

struct RankDelay {
  enum class Source : std::uint8_t { work, stage, link };

  Nanos delay = 0;  // 0 within the noise
  Source source = Source::work;
  // A rank that waits in one group is then late in the next, and in a pipeline every stage is late for some
  // other. Such ranks spend as long in communication as their peers. So lateness is a rank's own only as far
  // as it spent less time in communication.
  Nanos own_lateness = 0;
  Nanos communication_saved = 0;
  Nanos extra_work = 0;       // computing and idle time beyond the median rank of its stage
  Nanos extra_computing = 0;  // the same for computing alone
  Nanos stage_extra = 0;      // the computing of its stage beyond the mean stage
};

// Ranks are indexes in Lateness::ranks.
struct Straggler : RankDelay {
  enum class Cause : std::uint8_t { computing, free, late_start, link, unknown };
  static constexpr std::array<std::string_view, 5> cause_names{"computing", "free", "late_start", "link",
                                                               "unknown"};

  std::size_t rank = 0;
  std::vector<std::size_t> nearly_as_late;
  bool is_within_spread = false;  // many ranks differ about as much
  Cause cause = Cause::unknown;

  // A typical peer that it is compared with, and both their times in the steps that they share.
  std::size_t reference = 0;
  TimeSplit time;
  TimeSplit reference_time;
  // Whose kernels explain it: its own, or if it has none, those of a rank that is nearly as late.
  std::size_t example = 0;

  [[nodiscard]] std::string_view cause_name() const { return cause_names[static_cast<std::size_t>(cause)]; }
};

// One for each of Lateness::ranks.
std::vector<RankDelay> delays_of(const Lateness& job);
std::optional<Straggler> find_straggler(const Lateness& job, const std::vector<RankDelay>& delays);

// How far above their median the largest of so many values may lie by chance. It is 0 for too few values to
// show a spread.
double outlier_threshold(std::vector<Nanos> values);

}  // namespace ada
