#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "core/io/spill_file.hpp"

namespace ada {

// Sorted records, in memory or in the spill file. Never empty.
template <class Record>
struct SortedRun {
  Record first;
  Record last;
  std::uint64_t length;
  std::uint64_t offset;  // in the spill file, if `records` is empty
  std::vector<Record> records;
};

// Merges runs; of equal records, that of the later run comes first. Runs often barely overlap, so one is
// opened only when the merge reaches it, and records are handed out in long stretches without a copy.
template <class Record, class Order>
class RunMerger {
 public:
  using Run = SortedRun<Record>;

  RunMerger(std::span<const Run> runs, const SpillFile* file, std::size_t read_length)
      : file_(file), read_length_(read_length), waiting_(by_first_record(runs)) {
    admit_next_run();
  }

  // Up to `most` records, valid until the next call. Empty at the end.
  std::span<const Record> next(std::size_t most) {
    while (!heads_.empty() && heads_.front().next == heads_.front().end) [[unlikely]] {
      load_leader();
    }
    if (heads_.empty()) return {};

    Head& leader = heads_.front();
    const Record* const first = leader.next;
    leader.next += std::min(most, static_cast<std::size_t>(leader.end - first));
    if (heads_.size() == 1) return {first, leader.next};

    const Head& rival = heads_[earlier_child_of(0)];
    const auto leads = [&](const Record& record) {
      return goes_first(record, leader.run, *rival.next, rival.run);
    };
    if (!leads(leader.next[-1])) leader.next = std::find_if_not(first + 1, leader.next, leads);
    const std::span<const Record> stretch(first, leader.next);
    if (leader.next != leader.end) sink_leader();
    return stretch;
  }

  // The largest number of these runs that a merge has open at once.
  static std::size_t overlap(std::span<const Run> runs) {
    const auto ends_later = [](const Run* a, const Run* b) { return Order::precedes(b->last, a->last); };
    std::priority_queue<const Run*, std::vector<const Run*>, decltype(ends_later)> open(ends_later);
    std::size_t most = 0;
    for (auto sorted = by_first_record(runs); !sorted.empty(); sorted.pop_back()) {
      while (!open.empty() && Order::precedes(open.top()->last, sorted.back()->first)) open.pop();
      open.push(sorted.back());
      most = std::max(most, open.size());
    }
    return most;
  }

 private:
  // Where the merge stands in a run. Until the run is opened, that is an empty stretch at its `first`.
  struct Head {
    const Record* next;
    const Record* end;
    const Run* run;
    std::uint64_t loaded = 0;
  };

  static bool goes_first(const Record& a, const Run* a_run, const Record& b, const Run* b_run) {
    return Order::precedes(a, b) || (a_run > b_run && !Order::precedes(b, a));
  }

  static bool comes_later(const Head& a, const Head& b) { return goes_first(*b.next, b.run, *a.next, a.run); }

  // The earliest last.
  static std::vector<const Run*> by_first_record(std::span<const Run> runs) {
    std::vector<const Run*> sorted;
    sorted.reserve(runs.size());
    for (const Run& run : runs) sorted.push_back(&run);
    std::ranges::sort(sorted,
                      [](const Run* a, const Run* b) { return goes_first(b->first, b, a->first, a); });
    return sorted;
  }

  [[nodiscard]] std::size_t earlier_child_of(std::size_t place) const {
    const std::size_t left = (2 * place) + 1;
    return left + 1 < heads_.size() && comes_later(heads_[left], heads_[left + 1]) ? left + 1 : left;
  }

  // Half the work of a pop and a push, which counts where runs alternate record by record.
  void sink_leader() {
    for (std::size_t place = 0; (2 * place) + 1 < heads_.size();) {
      const std::size_t child = earlier_child_of(place);
      if (!comes_later(heads_[place], heads_[child])) break;
      std::swap(heads_[place], heads_[child]);
      place = child;
    }
  }

  void admit_next_run() {
    if (waiting_.empty()) return;
    heads_.push_back({&waiting_.back()->first, &waiting_.back()->first, waiting_.back()});
    waiting_.pop_back();
    std::ranges::push_heap(heads_, comes_later);
  }

  [[gnu::noinline]] void load_leader() {
    Head& leader = heads_.front();
    const bool opens = leader.loaded == 0;
    if (leader.loaded < leader.run->length) {
      const std::span<const Record> records =
          leader.run->records.empty() ? read_on(leader) : leader.run->records;
      leader.next = records.data();
      leader.end = records.data() + records.size();
      leader.loaded += records.size();
    } else {
      buffers_.erase(leader.run);
      leader = heads_.back();
      heads_.pop_back();
    }
    sink_leader();
    if (opens) admit_next_run();
  }

  std::span<const Record> read_on(const Head& head) {
    std::vector<Record>& buffer = buffers_[head.run];
    buffer.resize(std::min<std::uint64_t>(read_length_, head.run->length - head.loaded));
    file_->read<Record>(head.run->offset + (head.loaded * sizeof(Record)), buffer);
    return buffer;
  }

  const SpillFile* file_;
  std::size_t read_length_;
  std::vector<const Run*> waiting_;  // the earliest last
  // A heap of the open runs and the next one. The leader may have used its records up.
  std::vector<Head> heads_;
  std::map<const Run*, std::vector<Record>> buffers_;
};

}  // namespace ada
