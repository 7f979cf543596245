#pragma once

#include <algorithm>
#include <cstdint>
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
      : file_(file), read_length_(read_length), waiting_(by_first_record(runs)) {}

  // Up to `most` records, valid until the next call. Empty at the end.
  std::span<const Record> next(std::size_t most) {
    if (std::exchange(last_was_read_, false)) put_back_leader();
    if (!waiting_.empty() && (open_.empty() || goes_first(waiting_.back()->first, waiting_.back(),
                                                          open_.front().ahead.front(), open_.front().run))) {
      open_next_run();
    }
    if (open_.empty()) return {};

    std::ranges::pop_heap(open_, comes_later);
    last_was_read_ = true;
    Cursor& leader = open_.back();
    std::span<const Record> stretch = leader.ahead.first(std::min(most, leader.ahead.size()));
    if (open_.size() > 1)
      stretch = before(stretch, leader.run, open_.front().ahead.front(), open_.front().run);
    if (!waiting_.empty()) stretch = before(stretch, leader.run, waiting_.back()->first, waiting_.back());
    leader.ahead = leader.ahead.subspan(stretch.size());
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
  struct Cursor {
    const Run* run;
    std::span<const Record> ahead;  // loaded and not yet handed out
    std::uint64_t loaded = 0;
    std::vector<Record> buffer;
  };

  static bool goes_first(const Record& a, const Run* a_run, const Record& b, const Run* b_run) {
    return Order::precedes(a, b) || (a_run > b_run && !Order::precedes(b, a));
  }

  static constexpr auto comes_later = [](const Cursor& a, const Cursor& b) {
    return goes_first(b.ahead.front(), b.run, a.ahead.front(), a.run);
  };

  // The earliest last.
  static std::vector<const Run*> by_first_record(std::span<const Run> runs) {
    std::vector<const Run*> sorted;
    sorted.reserve(runs.size());
    for (const Run& run : runs) sorted.push_back(&run);
    std::ranges::sort(sorted,
                      [](const Run* a, const Run* b) { return goes_first(b->first, b, a->first, a); });
    return sorted;
  }

  // The records of `run` that go before the next one of its rival.
  static std::span<const Record> before(std::span<const Record> records, const Run* run, const Record& rival,
                                        const Run* rival_run) {
    const auto leads = [&](const Record& record) { return goes_first(record, run, rival, rival_run); };
    if (leads(records.back())) return records;
    return {records.begin(), std::ranges::find_if_not(records, leads)};
  }

  void put_back_leader() {
    if (!open_.back().ahead.empty() || load(open_.back())) {
      std::ranges::push_heap(open_, comes_later);
    } else {
      open_.pop_back();
    }
  }

  void open_next_run() {
    open_.push_back({.run = waiting_.back()});
    waiting_.pop_back();
    load(open_.back());
    std::ranges::push_heap(open_, comes_later);
  }

  bool load(Cursor& cursor) const {
    const Run& run = *cursor.run;
    if (cursor.loaded == run.length) return false;
    if (run.records.empty()) {
      cursor.buffer.resize(std::min<std::uint64_t>(read_length_, run.length - cursor.loaded));
      file_->read<Record>(run.offset + (cursor.loaded * sizeof(Record)), cursor.buffer);
      cursor.ahead = cursor.buffer;
    } else {
      cursor.ahead = run.records;
    }
    cursor.loaded += cursor.ahead.size();
    return true;
  }

  const SpillFile* file_;
  std::size_t read_length_;
  std::vector<const Run*> waiting_;  // the earliest last
  std::vector<Cursor> open_;         // a heap, but for the last one if `last_was_read_`
  bool last_was_read_ = false;
};

}  // namespace ada
