#include "stages/reduce/sketch.hpp"

#include <algorithm>
#include <bit>

namespace ada {

// A bucket is a duration's top seven bits, after the number of bits below them.
unsigned Sketch::bucket_of(Nanos duration) {
  const auto value = static_cast<std::uint64_t>(duration);
  const auto dropped = static_cast<unsigned>(std::bit_width(value >> 7));
  return (dropped * 64) + static_cast<unsigned>(value >> dropped);
}

Nanos Sketch::middle_of(unsigned bucket) {
  const unsigned dropped = bucket < 128 ? 0 : (bucket / 64) - 1;
  return (Nanos{bucket - (dropped * 64)} << dropped) + ((Nanos{1} << dropped) / 2);
}

void Sketch::add_to_bucket(unsigned number, std::uint64_t count) {
  constexpr std::uint64_t count_mask = (std::uint64_t{1} << 48) - 1;
  auto place = std::ranges::partition_point(buckets_, [&](Bucket bucket) { return bucket.number < number; });
  if (place == buckets_.end() || place->number != number)
    place = buckets_.insert(place, {number & 0xFFFF, 0});
  place->count = (place->count + count) & count_mask;
}

void Sketch::merge(const Sketch& other) {
  for (const Bucket bucket : other.buckets_) add_to_bucket(bucket.number, bucket.count);
}

Nanos Sketch::percentile(int percent, Nanos min, Nanos max) const {
  std::uint64_t total = 0;
  for (const Bucket bucket : buckets_) total += bucket.count;
  const std::uint64_t rank = ((total * static_cast<std::uint64_t>(percent)) + 99) / 100;
  if (rank <= 1) return min;
  if (rank == total) return max;
  std::uint64_t seen = 0;
  for (const Bucket bucket : buckets_) {
    seen += bucket.count;
    if (seen >= rank) return std::clamp(middle_of(bucket.number), min, max);
  }
  return max;
}

}  // namespace ada
