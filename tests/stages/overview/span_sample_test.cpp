#include "stages/overview/span_sample.hpp"

#include <cstdint>
#include <map>
#include <vector>

#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

TEST_CASE("span sample: each window keeps its longest spans, and knows the longest that it lacks") {
  SpanSample sample({{{500, 530}, 10}, {{0, forever}, 2}, {{805, 805}, 1}});
  // One every 10 ns. All others last 1 ns.
  const std::map<Nanos, Nanos> durations{{100, 7}, {200, 8}, {300, 9}, {800, 6}};
  for (Nanos start = 0; start < 1000; start += 10) {
    const Nanos duration = durations.contains(start) ? durations.at(start) : 1;
    sample.add({.start = start, .end = start + duration, .index = static_cast<std::uint64_t>(start)});
  }
  sample.finish();
  const auto starts = [&](double share) {
    std::vector<Nanos> kept;
    for (const SpanSample::Item& span : sample.choose(share).spans) kept.push_back(span.start);
    return kept;
  };
  CHECK(starts(1) == std::vector<Nanos>{200, 300, 500, 510, 520, 530, 800});
  CHECK(starts(0.5) == std::vector<Nanos>{300, 500, 510, 520, 530});
  CHECK(sample.choose(1).losses[0].longest.value_or(0) == 7);
  CHECK(!sample.choose(1).losses[1].longest);
  CHECK(sample.choose(0.5).losses[0].longest.value_or(0) == 8);
}

}  // namespace
}  // namespace ada::test
