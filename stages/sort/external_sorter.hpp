#pragma once

#include <cstdint>
#include <new>
#include <span>
#include <utility>

#include "stages/sort/by_key.hpp"
#include "stages/sort/run_store.hpp"

namespace ada {

// Sorts any number of records within the budget. The result can be read more than once. Of equal records,
// the one that was added later comes first.
template <class Record, class Order>
class ExternalSorter {
  using Type = KnownRecordType<Record, Order>;

 public:
  // Goes through the sorted records in stretches.
  class Merger {
   public:
    explicit Merger(RunMerger runs) : runs_(std::move(runs)) {}

    // Up to `most` records, valid until the next call. Empty at the end.
    std::span<const Record> next(std::size_t most) {
      const std::span<const std::byte> bytes = runs_.next(Type(), most);
      return {reinterpret_cast<const Record*>(bytes.data()), bytes.size() / sizeof(Record)};
    }

   private:
    RunMerger runs_;
  };

  // Goes through them one at a time, as a join does.
  class Cursor {
   public:
    explicit Cursor(RunMerger runs) : runs_(std::move(runs)) { read_on(); }

    explicit operator bool() const { return next_ != end_; }
    const Record& operator*() const { return *operator->(); }
    const Record* operator->() const { return reinterpret_cast<const Record*>(next_); }
    void advance() {
      next_ += sizeof(Record);
      if (next_ == end_) read_on();
    }

   private:
    void read_on() {
      constexpr std::size_t any_length = 1 << 20;
      const std::span<const std::byte> bytes = runs_.next(Type(), any_length);
      next_ = bytes.data();
      end_ = next_ + bytes.size();
    }

    RunMerger runs_;
    const std::byte* next_ = nullptr;
    const std::byte* end_ = nullptr;
  };

  explicit ExternalSorter(SortSpace& space) : runs_({Type::size, Type::precedes, Type::sort}, space) {}

  [[gnu::always_inline]] void add(const Record& record) {
    new (runs_.room_for(sizeof(Record))) Record(record);
  }

  // Takes over records that were added after all of ours.
  void append(ExternalSorter&& later) { runs_.append(std::move(later.runs_)); }

  // Sorts what is still unsorted, which reading needs. More may be added afterwards.
  void finish() { runs_.finish(); }

  [[nodiscard]] Merger read() const { return Merger(runs_.read()); }
  [[nodiscard]] Cursor cursor() const { return Cursor(runs_.read()); }
  [[nodiscard]] std::uint64_t size() const { return runs_.bytes() / sizeof(Record); }

 private:
  RunStore runs_;
};

}  // namespace ada
