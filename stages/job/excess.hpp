#pragma once

#include <cstdint>
#include <vector>

#include "stages/job/lateness.hpp"

// How far each rank is from the median of the ranks like it. The results lie beside Lateness::ranks.
namespace ada {

// Peers are the ranks that groups connect.
enum class Among : std::uint8_t { peers, stage };

// How much less time it spent in exchanges, and in communication that no computing overlaps.
std::vector<Nanos> communication_saved(const Lateness& job);

// How much longer it computed or was free. Among a stage, it is 0 for a rank that is of none.
std::vector<Nanos> excess_work(const Lateness& job, Among among);
// The same for computing alone, without exchanges.
std::vector<Nanos> excess_computing(const Lateness& job, Among among);

// The lateness that it caused. A rank that waits in one group is then late in the next, and in a pipeline
// every stage is late for some other. Such ranks spend as long in communication as their peers, so lateness
// counts only as far as a rank spent less.
std::vector<Nanos> own_lateness(const Lateness& job);

// There is a value.
Nanos lower_median(std::vector<Nanos> values);

// How far above their median the largest of so many values may lie by chance, judging by their spread. It is
// 0 for too few to show a spread.
double reach_of_noise(std::vector<Nanos> values);

}  // namespace ada
