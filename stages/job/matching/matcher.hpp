#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>

#include "core/time/time.hpp"
#include "stages/sort/external_sorter.hpp"

namespace ada {

// One rank's side of a communication op. It is small, as a job has many millions.
struct Arrival {
  static constexpr std::uint64_t most_wait = (std::uint64_t{1} << 43) - 1;  // over two hours
  static constexpr std::uint64_t nobody = (1 << 20) - 1;

  std::uint32_t kind = 0;  // its name and group
  std::uint32_t step = 0;
  std::uint32_t serial = 0;
  std::uint32_t rank = 0;  // an index among the job's ranks
  Nanos duration = 0;
  std::uint64_t wait : 43 = 0;
  std::uint64_t is_first : 1 = 0;  // of its group, in this rank's capture
  std::uint64_t waited_for : 20 = nobody;

  [[nodiscard]] std::pair<std::uint64_t, std::uint32_t> op() const {
    return {(std::uint64_t{kind} << 32) | step, serial};
  }
};

// One op on all the ranks that have it. It lasts from each rank's arrival until after the last one's, so the
// last to arrive has the shortest duration, and no common clock is needed.
struct Match {
  std::span<const Arrival> arrivals;  // one for each rank, the last to arrive first
  Nanos median = 0;                   // of the durations; of an even number, the upper

  [[nodiscard]] Nanos waited(const Arrival& one) const { return one.duration - arrivals.front().duration; }
  [[nodiscard]] Nanos late(const Arrival& one) const { return std::max<Nanos>(0, median - one.duration); }
};

// Brings the ranks' communication ops together, within the budget.
class Matcher {
 public:
  explicit Matcher(const Budget& budget);

  void add(const Arrival& arrival) { sorter_.add(arrival); }

  // Hands over every op, even one that only one rank has. Where a rank has an op twice, the shorter one
  // stands for it. Returns how many arrivals matched nothing.
  std::int64_t match(std::size_t ranks, const std::function<void(const Match&)>& take);

 private:
  SortSpace space_;
  ExternalSorter<Arrival, ByKey<&Arrival::op>> sorter_{space_};
};

}  // namespace ada
