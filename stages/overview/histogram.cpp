#include <algorithm>
#include <cmath>

#include "stages/overview/overview.hpp"

namespace ada {

std::vector<std::int64_t> log_histogram(const Sketch& durations, Nanos min, Nanos max,
                                        std::int64_t most_bins) {
  constexpr double narrowest_bin = 0.02;  // wider than any bucket of a sketch
  const auto scaled = [&](Nanos time) {
    return std::log1p(static_cast<double>(std::clamp(time, min, max))) - std::log1p(static_cast<double>(min));
  };
  const double bin_count =
      std::clamp(std::floor(scaled(max) / narrowest_bin), 1.0, static_cast<double>(most_bins));
  const double bin_width = std::max(scaled(max) / bin_count, narrowest_bin);

  // A bucket across two bins is shared between them, or the bars would ripple.
  std::vector<std::int64_t> bins(static_cast<std::size_t>(bin_count), 0);
  for (const Sketch::Bucket bucket : durations.buckets()) {
    const Nanos middle = Sketch::middle_of(bucket.number);
    const Nanos reach = std::abs(Sketch::middle_of(bucket.number ^ 1U) - middle) / 2;
    const double low = scaled(middle - reach) / bin_width;
    const double high = scaled(saturating_add(middle, reach)) / bin_width;
    const double edge = std::floor(low) + 1;
    const auto count = static_cast<std::int64_t>(bucket.count);
    const std::int64_t beyond =
        high > edge ? std::llround(static_cast<double>(count) * (high - edge) / (high - low)) : 0;
    bins[std::min(static_cast<std::size_t>(low), bins.size() - 1)] += count - beyond;
    bins[std::min(static_cast<std::size_t>(edge), bins.size() - 1)] += beyond;
  }
  return bins;
}

}  // namespace ada
