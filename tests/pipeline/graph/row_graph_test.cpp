#include "pipeline/graph/row_graph.hpp"

#include <tbb/task_group.h>

#include <array>

#include "tests/support/support.hpp"

namespace ada::test {
namespace {

struct IgnoringSink : Sink {
  void take(RowBatch /*batch*/, Piece& /*piece*/) override {}
  void finish(const Profile& /*profile*/, const Ranking& /*ranking*/) override {}
};

}  // namespace

TEST_CASE("a row graph that is cancelled from outside does not seem to have ended") {
  IgnoringSink sink;
  const std::array<Sink*, 1> sinks{&sink};
  tbb::task_group outer;
  const auto supply = [&](std::vector<Row>& /*rows*/) {
    outer.cancel();
    return true;
  };
  outer.run_and_wait(
      [&] { CHECK_THROWS_WITH(run_row_graph(supply, sinks, 2), doctest::Contains("cancelled")); });
}

}  // namespace ada::test
