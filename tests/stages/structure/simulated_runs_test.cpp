#include <string>

#include "tests/stages/structure/model_simulator.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("of simulated runs, nearly all get their iterations and layers, and none gets a wrong number") {
  const std::string asked = environment("ADA_PA_SIMULATED_RUNS");
  const auto runs = static_cast<std::uint32_t>(asked.empty() ? 200 : std::stoi(asked));
  std::uint32_t right = 0;
  std::uint32_t kinds = 0;
  std::uint32_t wrong_kinds = 0;
  for (std::uint32_t seed = 0; seed < runs; ++seed) {
    const SimulatedRun run = simulate_run(seed);
    INFO("seed ", seed, ": ", run.description);
    const auto found = structure_of(run.kernels);
    CHECK(found->layers.value_or(run.layers) == run.layers);
    if (found->basis == structure::Basis::none) continue;
    CHECK(found->iterations->size() == run.whole.size());
    if (found->iterations->size() != run.whole.size()) continue;
    right += found->layers ? 1 : 0;
    for (std::size_t i = 0; i < run.whole.size(); ++i) {
      const Iteration iteration = (*found->iterations)[i];
      kinds += iteration.kind == IterationKind::unknown ? 0 : 1;
      wrong_kinds += iteration.kind == IterationKind::unknown || iteration.kind == run.whole[i].kind ? 0 : 1;
      if (iteration.tokens != 0) CHECK(iteration.tokens == run.whole[i].tokens);
    }
  }
  CHECK(right >= runs - runs / 20);
  // One long prompt beside one or two decodes looks just like a prefill.
  CHECK(kinds > runs);
  CHECK(wrong_kinds <= kinds / 100);
}

}  // namespace ada::test
