#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stages/structure/finder/model_finder.hpp"

namespace ada::test {

struct MadeKernel {
  std::string type;
  std::string input_shapes;
  std::string output_shapes;
  Nanos pause = 0;  // before it
  Nanos duration = 10 * microsecond;
  int stream = 0;
  bool is_replayed = false;
};

// What the analysis makes of these kernels, which run one after the other. Its first iteration stands
// for the median one.
std::shared_ptr<const structure::Structure> structure_of(const std::vector<MadeKernel>& kernels,
                                                         structure::IterationContents* first = nullptr);

// A capture of a serving or training run that the seed makes up, and the truth about it.
struct SimulatedRun {
  std::string description;
  std::vector<MadeKernel> kernels;
  std::int64_t layers = 0;
  std::vector<Iteration> whole;  // with their kinds and tokens
};

SimulatedRun simulate_run(std::uint32_t seed);

}  // namespace ada::test
