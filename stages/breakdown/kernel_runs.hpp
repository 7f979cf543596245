#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "stages/breakdown/stretch_reader.hpp"
#include "stages/structure/fusable_runs.hpp"

namespace ada::booking {

// All the times that the same kernels ran in a row, where one fused kernel could do their work.
struct KernelRun {
  const structure::Fusion* fusion = nullptr;  // null if the run only repeats, and matches no known pattern
  std::vector<std::uint64_t> example;         // the tasks of its last occurrence, in the TaskList
  std::vector<std::uint32_t> signatures;      // of those
  std::int64_t count = 0;
  std::int64_t kernels = 0;
  Nanos time = 0;
  Nanos saving = 0;  // at most: the fused kernel is taken to last as long as the run's longest one

  void add(const KernelRun& more);
};
using KernelRuns = std::map<std::uint64_t, KernelRun>;  // by SumKey::run

class RunFinder {
 public:
  explicit RunFinder(const TaskSource& source);

  // Fills in `stretch.runs`. Several threads may call it at once.
  KernelRuns mark(Stretch& stretch) const;

 private:
  using Places = std::span<const std::uint32_t>;  // in a stretch's tasks

  void mark_fusions(Stretch& stretch, Places kernels, KernelRuns& runs) const;
  void mark_repeats(Stretch& stretch, Places kernels, KernelRuns& runs) const;

  struct KernelFacts {
    NameId type;
    char letter;
    bool is_small;
  };

  structure::FusionMatcher matcher_;
  std::vector<KernelFacts> facts_;  // by signature
};

}  // namespace ada::booking
