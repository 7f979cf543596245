#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "core/io/budget.hpp"
#include "core/io/spill_array.hpp"
#include "core/time/time.hpp"
#include "stages/structure/families.hpp"

// The order of a device's kernels, which is all that the search for passes and layers looks at.
namespace ada::structure {

using KernelRoles = std::uint32_t;  // a set

template <class... Each>
constexpr KernelRoles set_of(Each... each) {
  return ((KernelRoles{1} << static_cast<unsigned>(each)) | ...);
}

inline constexpr KernelRoles lookup_roles = set_of(KernelRole::embedding, KernelRole::lookup);
inline constexpr KernelRoles mlp_roles = set_of(KernelRole::activation, KernelRole::routing);
inline constexpr KernelRoles training_roles = set_of(KernelRole::backward, KernelRole::optimizer);
// These run only after the last layer of a forward pass.
inline constexpr KernelRoles pass_end_roles = training_roles | set_of(KernelRole::sampling, KernelRole::loss);

// A list of any length, with signed indices.
template <class Record>
class LongList {
 public:
  explicit LongList(const Budget& budget) : records_(budget, Budget::Cache::results) {}

  [[nodiscard]] Record operator[](std::int64_t index) const {
    return records_[static_cast<std::uint64_t>(index)];
  }
  [[nodiscard]] Record back() const { return (*this)[size() - 1]; }
  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(records_.size()); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] auto all() const { return records_.all(); }

  void set(std::int64_t index, const Record& record) {
    records_.set(static_cast<std::uint64_t>(index), record);
  }
  void push_back(const Record& record) { records_.push_back(record); }

  // A binary search. Most searches end near the one before, so it widens from there: one over the whole list
  // would read a page of the spill file at every step.
  template <class Test>
  [[nodiscard]] std::int64_t first_that(Test is_past) const {
    std::int64_t low = std::min(latest_found_, size());
    std::int64_t high = low;
    for (std::int64_t step = 1; low > 0 && is_past((*this)[low - 1]); step *= 2) {
      high = low - 1;
      low = std::max<std::int64_t>(0, low - step);
    }
    for (std::int64_t step = 1; high < size() && !is_past((*this)[high]); step *= 2) {
      low = high + 1;
      high = std::min(size(), high + step);
    }
    const auto records = records_.all();
    const auto found =
        std::ranges::partition_point(records.begin() + low, records.begin() + high, std::not_fn(is_past));
    return latest_found_ = static_cast<std::int64_t>(found - records.begin());
  }

 private:
  SpillArray<Record> records_;
  mutable std::int64_t latest_found_ = 0;
};

struct Kernel {
  std::int64_t task;  // its index among all tasks
  Nanos idle;         // for how long the device had been free when it started
  // Kernels that do the same in every batch share a symbol: that of their type, or of a matmul's weight.
  std::uint32_t symbol;
  std::uint16_t stream;
  Family family;
  KernelRole role;

  [[nodiscard]] bool is(KernelRoles any) const { return (set_of(role) & any) != 0; }
  [[nodiscard]] bool multiplies() const { return family == Family::matmul || family == Family::exchange; }
};

// An index into a Sequence.
using Position = std::int64_t;

struct KernelRange {
  Position from = 0;
  Position to = 0;  // the first that is not in it

  [[nodiscard]] std::int64_t size() const { return to - from; }
};

class Sequence {
 public:
  explicit Sequence(Budget its_budget) : budget(std::move(its_budget)), kernels_(budget) {}

  void push_back(const Kernel& kernel) {
    kernels_.push_back(kernel);
    roles_ |= set_of(kernel.role);
  }

  [[nodiscard]] Kernel operator[](Position at) const { return kernels_[at]; }
  [[nodiscard]] std::int64_t size() const { return kernels_.size(); }
  [[nodiscard]] bool has(KernelRoles any) const { return (roles_ & any) != 0; }

  // That of the first kernel that is this task or a later one.
  [[nodiscard]] Position position_of(std::int64_t task) const {
    return kernels_.first_that([task](const Kernel& kernel) { return kernel.task >= task; });
  }

  // Both give `range.to` if no kernel passes the test.
  template <class Test>
  [[nodiscard]] Position first_in(KernelRange range, Test test) const {
    while (range.from < range.to && !test(kernels_[range.from])) ++range.from;
    return range.from < range.to ? range.from : range.to;
  }
  template <class Test>
  [[nodiscard]] Position last_in(KernelRange range, Test test) const {
    for (Position at = range.to - 1; at >= range.from; --at) {
      if (test(kernels_[at])) return at;
    }
    return range.to;
  }

  // What is left of the range after the last kernel that passes the test.
  template <class Test>
  [[nodiscard]] KernelRange after_last(KernelRange range, Test test) const {
    const Position last = last_in(range, test);
    return {last == range.to ? range.from : last + 1, range.to};
  }

  template <class Test>
  [[nodiscard]] std::int64_t count_in(KernelRange range, Test test) const {
    std::int64_t count = 0;
    for (Position at = range.from; at < range.to; ++at) count += test(kernels_[at]) ? 1 : 0;
    return count;
  }

  // How many kernels the two have alike at their starts, and at their ends. All norms are alike, since only
  // the first layer's has no residual to add, and all matmuls, since some may have come without their shapes.
  [[nodiscard]] std::int64_t common_start(KernelRange a, KernelRange b) const {
    std::int64_t same = 0;
    while (same < a.size() && same < b.size() && are_alike(a.from + same, b.from + same)) ++same;
    return same;
  }
  [[nodiscard]] std::int64_t common_end(KernelRange a, KernelRange b) const {
    std::int64_t same = 0;
    while (same < a.size() && same < b.size() && are_alike(a.to - same - 1, b.to - same - 1)) ++same;
    return same;
  }

  Budget budget;

 private:
  [[nodiscard]] bool are_alike(Position one, Position other) const {
    const Kernel a = kernels_[one];
    const Kernel b = kernels_[other];
    return a.symbol == b.symbol ||
           (a.family == b.family && (a.family == Family::norm || a.family == Family::matmul));
  }

  LongList<Kernel> kernels_;
  KernelRoles roles_ = 0;
};

// Tests for the searches of a Sequence.
constexpr auto is_any(KernelRoles any) {
  return [any](const Kernel& kernel) { return kernel.is(any); };
}
inline bool is_matmul(const Kernel& kernel) { return kernel.multiplies(); }

// An iteration begins here, and lasts until the next cut.
struct Cut {
  Position at;
  std::int64_t task;  // the first of the iteration
  bool is_whole;
};

// The first iteration also has the tasks before its first kernel. `at` may be the sequence's end.
inline Cut cut_at(const Sequence& sequence, Position at, bool is_whole = false) {
  return {at, at == 0 || at == sequence.size() ? 0 : sequence[at].task, is_whole};
}
using Cuts = LongList<Cut>;

}  // namespace ada::structure
