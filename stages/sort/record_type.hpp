#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

namespace ada {

// What sorting needs to know of a kind of record. Only the loops over single records are compiled for each
// kind, since all the rest would be a third of the time of building the stages.
struct RecordType {
  std::size_t size;
  bool (*precedes)(const std::byte* a, const std::byte* b);
  void (*sort)(std::span<std::byte> records);
};

// The same for those loops.
template <class Record, class Order>
struct KnownRecordType {
  static_assert(std::is_trivially_copyable_v<Record> && alignof(Record) <= alignof(std::max_align_t));

  static constexpr std::size_t size = sizeof(Record);

  static bool precedes(const std::byte* a, const std::byte* b) {
    return Order::precedes(*reinterpret_cast<const Record*>(a), *reinterpret_cast<const Record*>(b));
  }

  static void sort(std::span<std::byte> records) {
    Order::sort(std::span(reinterpret_cast<Record*>(records.data()), records.size() / size));
  }
};

}  // namespace ada
