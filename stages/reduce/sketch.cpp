#include "stages/reduce/sketch.hpp"

#include <algorithm>
#include <bit>

namespace ada {
namespace {

// Without a branch on the comparison, which no processor can predict.
std::size_t buckets_below(std::span<const Sketch::Bucket> buckets, unsigned number) {
  if (buckets.empty()) return 0;
  std::size_t first = 0;
  for (std::size_t left = buckets.size(); left > 1; left -= left / 2)
    first += left / 2 * static_cast<std::size_t>(buckets[first + (left / 2)].number < number);
  return first + static_cast<std::size_t>(buckets[first].number < number);
}

}  // namespace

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
  constexpr std::size_t usual_size = 16;
  const std::size_t place = buckets_below(buckets_, number);
  if (place == buckets_.size() || buckets_[place].number != number) {
    if (buckets_.size() == 1) buckets_.reserve(usual_size);  // an op is called once, or else often
    buckets_.insert(buckets_.begin() + static_cast<std::ptrdiff_t>(place), {number & 0xFFFF, 0});
  }
  buckets_[place].count = (buckets_[place].count + count) & count_mask;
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
