#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "stages/sort/run_merger.hpp"
#include "stages/sort/sort_space.hpp"

namespace ada {

// The runs of one ExternalSorter: the one that is being filled, and the sorted ones in memory or on disk.
class RunStore {
 public:
  RunStore(const RecordType& type, SortSpace& space);
  RunStore(RunStore&& other) noexcept;
  RunStore& operator=(RunStore&&) = delete;
  ~RunStore();

  // Where the next record goes.
  [[gnu::always_inline]] std::byte* room_for(std::size_t record_size) {
    if (filled_ == filling_.size()) [[unlikely]] {
      make_room();
    }
    filled_ += record_size;
    return filling_.data() + filled_ - record_size;
  }

  void append(RunStore&& later);
  void finish();

  [[nodiscard]] RunMerger read() const { return merger_of(runs_); }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_in_runs_ + filled_; }

 private:
  void make_room();
  void close_run(std::span<std::byte> records);
  void close_all_runs();
  void merge_neighbours();
  SortedRun merge_into_one(std::span<const SortedRun> group);
  void discard(std::span<const SortedRun> runs) const;
  [[nodiscard]] RunMerger merger_of(std::span<const SortedRun> runs) const;

  RecordType type_;
  SortSpace* space_;
  std::vector<std::byte> filling_;
  std::size_t filled_ = 0;
  std::vector<std::byte> closing_;  // the full run before, which another thread may be sorting
  Allowance::Lease filling_lease_;  // for both
  std::vector<SortedRun> runs_;     // in the order of adding
  std::vector<Allowance::Lease> run_leases_;
  std::shared_ptr<SpillFile> file_;
  std::uint64_t bytes_in_runs_ = 0;
  BackgroundJob sorting_{"sort and spill"};
};

}  // namespace ada
