#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "stages/model/job_facts.hpp"

// Makes the captures of a training job with data, tensor, pipeline and expert groups. Kernels jitter, every
// rank has a clock of its own and starts its profiler at its own time, and a communication op ends when its
// last member has arrived and the data has moved.
namespace ada::test {

enum class Fault : std::uint8_t {
  none,
  slow_kernels,
  host_stall,
  slow_link,
  more_tokens,
  hot_experts,
  heavy_stage,
  stalls  // two or three, each far longer than an iteration, on any ranks
};

struct SimulatedTask {
  int step = 0;  // negative in a capture without steps
  std::string name;
  std::string group;  // empty for a kernel
  Nanos start = 0;
  Nanos duration = 0;
  std::string shapes;
  int iteration = 0;  // with or without steps
};

struct SimulatedRank {
  std::vector<SimulatedTask> tasks;  // by start
  JobFacts facts;
};

struct SimulatedJob {
  std::vector<SimulatedRank> ranks;
  std::vector<std::int64_t> culprits;  // the faulty ranks, or the two ends of the link
  Nanos stalled = 0;                   // in all, for Fault::stalls
};

// The seed chooses the shape of the job, of 4 to 32 ranks, and the place and size of the fault.
SimulatedJob simulate_job(std::uint64_t seed, Fault fault);

// As torch_npu writes them at Level1, without timelines: <folder>/rank<N>_ascend_pt.
void write_captures(const SimulatedJob& job, const std::filesystem::path& folder);

}  // namespace ada::test
