#include "stages/overview/overview.hpp"

#include <cmath>
#include <numeric>

#include "stages/overview/activity.hpp"
#include "stages/overview/call_tree.hpp"
#include "tests/support/checks.hpp"

namespace ada::test {
namespace {

TEST_CASE("call tree: folding keeps the sum, and the heaviest frames") {
  CallTree tree;
  const CallTree::Place outer = tree.add({}, {.owner = 0}, 0);
  for (NameId owner = 1; owner <= 20'000; ++owner) {
    tree.add(tree.add(outer, {.owner = owner}, owner == 77 ? 1000 : 1), {.event = 1}, 2);
  }
  const std::vector<CallTree::Node> nodes = tree.heaviest(3);
  REQUIRE(nodes.size() == 3);
  CHECK(nodes[2].frame.owner == 77);
  CHECK(nodes[2].parent == 1);
  CHECK(nodes[2].self == 1000);
  CHECK(nodes[2].folded == 2);
  CHECK(nodes[1].folded == 19'999 * 3);
  CHECK(nodes[0].folded == 0);
}

TEST_CASE("activity: time is shared out over slices, within the window") {
  Activity activity({100, 125}, 3, 1);
  activity.add(0, 0, 103, Phase::copy);
  activity.add(0, 107, forever, Phase::copy);
  std::vector<Nanos> times;
  for (const PhaseTimes& slice : activity.slices(0)) times.push_back(slice[index_of(Phase::copy)]);
  CHECK(times == std::vector<Nanos>{5, 9, 7});
  CHECK(activity.length_of(2) == 7);
}

TEST_CASE("histogram: durations that are even on a log scale give level bars") {
  Sketch sketch;
  for (int i = 0; i < 32'000; ++i) sketch.add(std::llround(1e6 * std::pow(3.0, i / 32'000.0)));
  const std::vector<std::int64_t> bins = log_histogram(sketch, millisecond, 3 * millisecond, 32);
  REQUIRE(bins.size() == 32);
  CHECK(std::reduce(bins.begin(), bins.end()) == 32'000);
  for (const std::int64_t count : bins) CHECK(std::abs(count - 1000) < 10);
}

TEST_CASE("histogram: the extremes land in the outer bins") {
  Sketch sketch;
  sketch.add(0);
  CHECK(log_histogram(sketch, 0, 0, 4) == std::vector<std::int64_t>{1});
  sketch.add(forever);
  CHECK(log_histogram(sketch, 0, forever, 4) == std::vector<std::int64_t>{1, 0, 0, 1});
}

}  // namespace
}  // namespace ada::test
