#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "core/io/budget.hpp"
#include "core/io/spill_file.hpp"

namespace ada {

// A number of bytes that may be held in memory.
class Allowance {
 public:
  explicit Allowance(std::size_t bytes) : left_(bytes) {}

  [[nodiscard]] std::size_t left() const { return left_; }

  // Gives its bytes back when it ends.
  class Lease {
   public:
    Lease() = default;
    Lease(Lease&& other) noexcept { *this = std::move(other); }
    Lease& operator=(Lease&& other) noexcept;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    // Adds `bytes` to this lease, if that many are left.
    bool extend(Allowance& allowance, std::size_t bytes);

   private:
    Allowance* allowance_ = nullptr;
    std::size_t bytes_ = 0;
  };

 private:
  std::size_t left_;
};

// The memory and the spill file that all sorters share, however many ranks have a recording open.
// For one thread at a time; it outlives the sorters.
class SortSpace {
 public:
  explicit SortSpace(Budget budget);

  // The file goes away with the last run in it.
  std::shared_ptr<SpillFile> spill_file();

  [[nodiscard]] const Budget& budget() const { return budget_; }

  // Records that a merge reads from one run at a time, and the runs that it may have open.
  [[nodiscard]] std::size_t read_length(std::size_t record_size) const;
  [[nodiscard]] std::size_t fan_in() const;

  Allowance filling;  // for runs that are still growing
  Allowance sorted;   // for finished runs

  // If set, it has another thread do a job, at any time or never. Jobs do not throw.
  std::function<void(std::function<void()>)> run_in_background;

 private:
  Budget budget_;
  std::weak_ptr<SpillFile> spill_file_;
};

}  // namespace ada
