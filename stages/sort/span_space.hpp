#pragma once

#include <memory>
#include <span>

#include "core/io/budget.hpp"
#include "core/io/file.hpp"
#include "core/model/span.hpp"

namespace ada {

// The unnamed file that takes the spans for which memory has no room. Positions count spans.
class SpillFile {
 public:
  explicit SpillFile(const std::filesystem::path& folder) : file_(File::temporary(folder)) {}

  std::uint64_t append(std::span<const Span> spans);
  void read(std::uint64_t position, std::span<Span> spans) const;
  // Gives the disk space back, where the file system can.
  void discard(std::uint64_t position, std::uint64_t count) const;

 private:
  File file_;
  std::uint64_t size_ = 0;
};

// A number of spans that may be held in memory.
class Allowance {
 public:
  explicit Allowance(std::size_t spans) : left_(spans) {}

  // Gives its spans back when it ends.
  class Lease {
   public:
    Lease() = default;
    Lease(Lease&& other) noexcept { *this = std::move(other); }
    Lease& operator=(Lease&& other) noexcept;
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    // Adds `spans` to this lease, if that many are left.
    bool extend(Allowance& allowance, std::size_t spans);

   private:
    Allowance* allowance_ = nullptr;
    std::size_t spans_ = 0;
  };

 private:
  std::size_t left_;
};

// The memory and the spill file that all open dumps share, however many ranks there are.
// For one thread at a time; it outlives the dumps.
class SpanSpace {
 public:
  explicit SpanSpace(Budget budget);

  // The file goes away with the last run in it.
  std::shared_ptr<SpillFile> spill_file();

  [[nodiscard]] const Budget& budget() const { return budget_; }
  // Spans that a merge reads from one run at a time, and the runs that it may have open.
  [[nodiscard]] std::size_t read_length() const;
  [[nodiscard]] std::size_t fan_in() const;

  Allowance filling;  // for runs that are still growing
  Allowance sorted;   // for finished runs

 private:
  Budget budget_;
  std::weak_ptr<SpillFile> spill_file_;
};

}  // namespace ada
