#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace ada {

// An order for ExternalSorter: by a member, or by what a function makes of a record. A profile's records are
// seldom far from their place, so this merge sort moves only those that overlap.
template <auto Key>
struct ByKey {
  template <class Record>
  static bool precedes(const Record& a, const Record& b) {
    return std::invoke(Key, a) < std::invoke(Key, b);
  }

  // Of equal records, the later comes first.
  template <class Record>
  static void sort(std::span<Record> records) {
    constexpr std::size_t shortest = 16;
    Record* const first = records.data();
    const std::size_t size = records.size();
    std::vector<std::byte> spare;
    for (std::size_t from = 0; from < size; from += shortest)
      sort_few(first + from, first + std::min(from + shortest, size));
    for (std::size_t length = shortest; length < size; length *= 2) {
      for (std::size_t from = 0; from + length < size; from += 2 * length)
        merge(first + from, first + from + length, first + std::min(from + (2 * length), size), spare);
    }
  }

 private:
  template <class Record>
  static void sort_few(Record* first, Record* last) {
    for (Record* next = first + 1; next < last; ++next) {
      if (precedes(next[-1], *next)) continue;
      const Record record = *next;
      Record* place = next;
      for (; place != first && !precedes(place[-1], record); --place) *place = place[-1];
      *place = record;
    }
  }

  template <class Record>
  static void merge(Record* first, Record* later, Record* last, std::vector<std::byte>& spare) {
    if (precedes(later[-1], *later)) return;
    auto* out = std::lower_bound(first, later, *later, precedes<Record>);
    spare.assign(reinterpret_cast<const std::byte*>(out), reinterpret_cast<const std::byte*>(later));
    const auto* earlier = reinterpret_cast<const Record*>(spare.data());
    for (const Record* end = earlier + (later - out); earlier != end; ++earlier) {
      while (later != last && !precedes(*earlier, *later)) *out++ = *later++;
      *out++ = *earlier;
    }
  }
};

}  // namespace ada
