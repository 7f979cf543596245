#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <tuple>

#include "stages/compare/join.hpp"
#include "stages/model/iteration.hpp"
#include "stages/sort/external_sorter.hpp"

namespace ada {

// One figure of each iteration of a kind.
struct Series {
  static constexpr std::int64_t any_tokens = -1;
  // The first four leave out stalls. None includes the time between requests.
  enum class Figure : std::uint8_t {
    usual,
    computing,
    communication,
    free,
    with_stalls,
    stall,
    host,
    tokens
  };

  IterationKind kind = IterationKind::unknown;
  Figure figure = Figure::usual;
  std::int64_t tokens = any_tokens;  // otherwise only the iterations with this many count

  auto operator<=>(const Series&) const = default;
};

// The summary of a series. The slowest rank sets a job's pace, so each figure is that of the rank where it is
// largest.
struct Spread {
  static constexpr std::int64_t fewest_to_trim = 3;

  // These four are of one rank. The range leaves out the fastest and the slowest fifth.
  std::int64_t count = 0;
  Nanos median = 0;
  Nanos low = 0;
  Nanos high = 0;

  Nanos trimmed_mean = 0;  // without the largest, if there are `fewest_to_trim`
  Amount of_all_ranks;
};

// Summarises any number of iterations in bounded memory. A rank's may come from several captures.
class IterationTimes {
 public:
  explicit IterationTimes(const Budget& budget);

  void add(std::size_t rank, const Iteration& iteration);
  void add(std::size_t rank, Series series, Nanos value) { samples_.add({series, rank, value}); }

  std::map<Series, Spread> finish() &&;

 private:
  struct Sample {
    Series series;
    std::size_t rank;
    Nanos value;

    [[nodiscard]] std::tuple<Series, std::size_t, Nanos> key() const { return {series, rank, value}; }
  };

  SortSpace space_;
  ExternalSorter<Sample, ByKey<&Sample::key>> samples_;
};

}  // namespace ada
