#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stages/job/lateness.hpp"
#include "stages/reduce/op_sums.hpp"

namespace ada {

// Finds exchanges whose names are not known. Such a kernel is long on most ranks, and short on a rank that
// computed longer before it. So the ranks' computing is even with it, and uneven without it.
class ExchangeFinder {
 public:
  // One type on one rank.
  struct Found {
    std::string type;
    std::size_t rank = 0;
    Nanos time = 0;
  };

  // First every rank's kernels, to choose the types that are long enough to matter.
  void survey(const OpList& ops);
  // Then the same again. `rank` is an index in Lateness::ranks.
  void add(std::size_t rank, const OpList& ops);

  [[nodiscard]] std::vector<Found> find(const Lateness& job) const;

 private:
  struct TypeTotal {
    Nanos time = 0;
    std::uint32_t count = 0;
    std::uint32_t order = 0;  // of its first call
  };
  struct RankTotals {
    Nanos all = 0;
    std::vector<TypeTotal> types;
  };
  using Ranks = std::vector<std::size_t>;

  [[nodiscard]] std::vector<std::size_t> find_among(const Ranks& ranks, const Lateness& job) const;
  [[nodiscard]] Nanos time_of(std::size_t rank, std::size_t type, const Lateness& job) const;

  std::map<std::string, std::size_t, std::less<>> indexes_;  // in RankTotals::types
  std::map<std::size_t, RankTotals> totals_;                 // by rank
};

}  // namespace ada
