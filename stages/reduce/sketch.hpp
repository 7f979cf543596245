#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/time/time.hpp"

namespace ada {

// Counts durations in buckets that are at most 1/64 of their value wide, so a bucket's middle is within 0.8%
// of all that is in it. Sparse; merging is exact, in any order. The bucket numbering is stored by batches.
class Sketch {
 public:
  struct Bucket {
    std::uint64_t number : 16;
    std::uint64_t count : 48;
  };

  static constexpr unsigned bucket_count = 58 * 64;
  static unsigned bucket_of(Nanos duration);
  static Nanos middle_of(unsigned bucket);

  void add(Nanos duration) { add_to_bucket(bucket_of(duration), 1); }
  void add_to_bucket(unsigned number, std::uint64_t count);
  void merge(const Sketch& other);

  // By nearest rank, and held within the exact extremes.
  [[nodiscard]] Nanos percentile(int percent, Nanos min, Nanos max) const;
  [[nodiscard]] std::span<const Bucket> buckets() const { return buckets_; }

 private:
  std::vector<Bucket> buckets_;  // by number
};

}  // namespace ada
