#pragma once

#include <algorithm>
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
    std::vector<Record> spare;
    for (std::size_t from = 0; from < records.size(); from += shortest)
      sort_few(records.subspan(from, std::min(shortest, records.size() - from)));
    for (std::size_t length = shortest; length < records.size(); length *= 2) {
      for (std::size_t from = 0; from + length < records.size(); from += 2 * length)
        merge(records.subspan(from, std::min(2 * length, records.size() - from)), length, spare);
    }
  }

 private:
  template <class Record>
  static void sort_few(std::span<Record> records) {
    for (std::size_t i = 1; i < records.size(); ++i) {
      if (precedes(records[i - 1], records[i])) continue;
      const Record record = records[i];
      std::size_t place = i;
      for (; place > 0 && !precedes(records[place - 1], record); --place) records[place] = records[place - 1];
      records[place] = record;
    }
  }

  template <class Record>
  static void merge(std::span<Record> records, std::size_t middle, std::vector<Record>& spare) {
    if (precedes(records[middle - 1], records[middle])) return;
    auto later = records.subspan(middle).begin();
    auto out = std::lower_bound(records.begin(), later, *later,
                                [](const Record& a, const Record& b) { return precedes(a, b); });
    spare.assign(out, later);
    for (const Record& earlier : spare) {
      while (later != records.end() && !precedes(earlier, *later)) *out++ = *later++;
      *out++ = earlier;
    }
  }
};

}  // namespace ada
