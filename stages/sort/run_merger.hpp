#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/io/spill_file.hpp"
#include "stages/sort/record_type.hpp"

namespace ada {

// Sorted records, in memory or in the spill file. Never empty.
struct SortedRun {
  std::vector<std::byte> first;
  std::vector<std::byte> last;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;  // in the spill file, if `records` is empty
  std::vector<std::byte> records;
};

// Merges runs; of equal records, that of the later run comes first. Runs often barely overlap, so one is
// opened only when the merge reaches it, and records are handed out in long stretches without a copy.
class RunMerger {
 public:
  RunMerger(const RecordType& type, std::span<const SortedRun> runs, const SpillFile* file,
            std::size_t read_length);
  RunMerger(RunMerger&&) noexcept;
  RunMerger& operator=(RunMerger&&) noexcept;
  ~RunMerger();

  // Up to `most` records, valid until the next call. Empty at the end. `type` is its own, known or not.
  template <class Type>
  std::span<const std::byte> next(const Type& type, std::size_t most) {
    while (!heads_.empty() && heads_.front().next == heads_.front().end) [[unlikely]] {
      load_leader();
    }
    if (heads_.empty()) return {};

    Head& leader = heads_.front();
    const std::byte* const first = leader.next;
    const std::byte* past = first + std::min(most * type.size, static_cast<std::size_t>(leader.end - first));
    if (heads_.size() > 1) {
      const Head& rival = heads_[earlier_child_of(type, 0)];
      if (!goes_first(type, past - type.size, leader.run, rival)) {
        past = first + type.size;
        while (goes_first(type, past, leader.run, rival)) past += type.size;
      }
    }
    leader.next = past;
    if (past != leader.end) sink_leader(type);
    return {first, past};
  }

  // The largest number of these runs that a merge has open at once.
  static std::size_t overlap(const RecordType& type, std::span<const SortedRun> runs);

 private:
  // Where the merge stands in a run. Until the run is opened, that is an empty stretch at its `first`.
  struct Head {
    const std::byte* next;
    const std::byte* end;
    const SortedRun* run;
    std::uint64_t loaded = 0;
  };

  static bool goes_first(const auto& type, const std::byte* record, const SortedRun* run, const Head& rival) {
    return type.precedes(record, rival.next) || (run > rival.run && !type.precedes(rival.next, record));
  }

  static bool goes_first(const auto& type, const Head& head, const Head& rival) {
    return goes_first(type, head.next, head.run, rival);
  }

  [[nodiscard]] std::size_t earlier_child_of(const auto& type, std::size_t place) const {
    const std::size_t left = (2 * place) + 1;
    return left + 1 < heads_.size() && goes_first(type, heads_[left + 1], heads_[left]) ? left + 1 : left;
  }

  // Half the work of a pop and a push, which counts where runs alternate record by record.
  void sink_leader(const auto& type) {
    for (std::size_t place = 0; (2 * place) + 1 < heads_.size();) {
      const std::size_t child = earlier_child_of(type, place);
      if (!goes_first(type, heads_[child], heads_[place])) break;
      std::swap(heads_[place], heads_[child]);
      place = child;
    }
  }

  // The earliest last.
  static std::vector<Head> unopened(const RecordType& type, std::span<const SortedRun> runs);
  void admit_next_run();
  void load_leader();
  std::span<const std::byte> read_on(const Head& head);

  RecordType type_;
  const SpillFile* file_;
  std::size_t read_length_;
  std::vector<Head> waiting_;
  // A heap of the open runs and the next one. The leader may have used its records up.
  std::vector<Head> heads_;
  std::map<const SortedRun*, std::vector<std::byte>> buffers_;
};

}  // namespace ada
