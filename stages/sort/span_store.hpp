#pragma once

#include <memory>
#include <vector>

#include "stages/sort/run_merger.hpp"
#include "stages/sort/span_space.hpp"

namespace ada {

// Puts any number of spans into report order within the budget: an external sort whose result can be read
// more than once.
class SpanStore {
 public:
  explicit SpanStore(SpanSpace& space) : space_(&space) {}
  SpanStore(SpanStore&&) noexcept = default;
  SpanStore& operator=(SpanStore&&) = delete;
  SpanStore(const SpanStore&) = delete;
  SpanStore& operator=(const SpanStore&) = delete;
  ~SpanStore();

  void add(const Span& span) {
    if (filling_.size() == filling_.capacity()) [[unlikely]] {
      make_room();
    }
    filling_.push_back(span);
  }

  // Takes over spans that were added after all of ours.
  void append(SpanStore&& later);

  // Sorts what is still unsorted. The members below need this to be done.
  void finish();

  [[nodiscard]] RunMerger read() const { return {runs_, file_.get(), space_->read_length()}; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  // 0 if there is no span.
  [[nodiscard]] Nanos earliest_start() const { return size_ == 0 ? 0 : earliest_start_; }
  [[nodiscard]] Nanos latest_end() const { return latest_end_; }

 private:
  void make_room();
  void seal();
  void add_duration(Nanos duration);
  void merge_neighbours();
  void discard(std::span<const Run> runs) const;

  SpanSpace* space_;
  std::vector<Span> filling_;
  Allowance::Lease filling_lease_;
  std::vector<Run> runs_;  // in the order of adding
  std::vector<Allowance::Lease> run_leases_;
  std::shared_ptr<SpillFile> file_;
  std::uint64_t size_ = 0;
  Nanos earliest_start_ = forever;
  Nanos latest_end_ = 0;
  Nanos total_duration_ = 0;  // bounded, so that no sum over these spans can overflow
};

}  // namespace ada
