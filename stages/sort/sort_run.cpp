#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "stages/sort/span_store.hpp"

namespace ada {
namespace {

// Whether many spans are far from their places, as when many threads write at once. A sample decides.
bool is_scattered(std::span<const Span> spans) {
  constexpr std::size_t far = 17;
  std::size_t displaced = 0;
  for (std::size_t i = far; i < spans.size(); i += far)
    displaced += spans[i].start < spans[i - far].start ? 1U : 0U;
  return displaced > spans.size() / far / 16;
}

// A stable counting sort into about as many buckets of time as there are spans.
void sort_into_buckets(std::span<Span> spans) {
  // The few spans that start before any has ended may do so long before. They share the first bucket.
  Nanos from = forever;
  Nanos to = 0;
  for (const Span& span : spans) {
    from = std::min(from, span.end);
    to = std::max(to, span.start);
  }
  const auto offset = [from](Nanos time) { return static_cast<std::uint64_t>(std::max(time, from) - from); };
  const auto shift = std::bit_width(offset(to) / spans.size());

  std::vector<std::uint32_t> places(spans.size(), 0);
  for (const Span& span : spans) ++places[offset(span.start) >> shift];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (const Span& span : std::vector(spans.begin(), spans.end()))
    spans[places[offset(span.start) >> shift]++] = span;
}

// Gives up once it has moved too much. Returns how many spans at the front are then in order.
std::size_t sort_by_insertion(std::span<Span> spans) {
  constexpr std::ptrdiff_t moves_for_each = 256;
  std::ptrdiff_t moves_left = std::ssize(spans);
  auto next = spans.begin() + 1;
  for (; next != spans.end() && moves_left > 0; ++next, moves_left += moves_for_each) {
    if (precedes(next[-1], *next)) continue;
    const Span span = *next;
    auto place = next;
    for (; place != spans.begin() && !precedes(place[-1], span); --place) *place = place[-1];
    *place = span;
    moves_left -= next - place;
  }
  return static_cast<std::size_t>(next - spans.begin());
}

}  // namespace

void sort_run(std::span<Span> spans) {
  if (spans.empty()) return;
  if (is_scattered(spans)) sort_into_buckets(spans);
  const std::span<Span> rest = spans.subspan(sort_by_insertion(spans));
  if (rest.empty()) return;
  std::ranges::reverse(rest);  // of equal spans, the later one goes first
  std::ranges::rotate(spans, rest.begin());
  std::ranges::stable_sort(spans, precedes);
}

}  // namespace ada
