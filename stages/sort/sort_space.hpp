#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include "core/io/budget.hpp"
#include "core/io/spill_file.hpp"

namespace ada {

// A number of bytes that may be held in memory.
class Allowance {
 public:
  explicit Allowance(std::size_t bytes) : left_(bytes) {}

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
  std::atomic<std::size_t> left_;
};

// The memory and the spill file that all sorters share, however many ranks have a recording open.
// Sorters on different threads may share it. It outlives them.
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

 private:
  Budget budget_;
  std::mutex opening_;
  std::weak_ptr<SpillFile> spill_file_;
};

}  // namespace ada
