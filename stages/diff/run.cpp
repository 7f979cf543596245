#include "stages/diff/run.hpp"

#include <utility>

namespace ada {

void Run::add(std::optional<std::int64_t> rank, RankWork work, bool has_spans) {
  if (!work.level.empty()) levels.insert(work.level);
  add_times(work.free_time, free_time);
  if (has_spans) steps_with_ops += std::ssize(work.steps);
  if (!work.free_time.empty()) steps_with_free_time += std::ssize(work.steps);
  if (!work.steps.empty()) ranks.push_back({rank, std::move(work.steps)});
}

}  // namespace ada
