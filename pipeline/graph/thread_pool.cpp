#include "pipeline/graph/thread_pool.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "pipeline/graph/quotas.hpp"

namespace ada {

std::size_t available_threads() {
  const auto cores = static_cast<std::size_t>(tbb::info::default_concurrency());
  return std::min(cores, cpu_quota().value_or(cores));
}

void with_threads(std::size_t threads, const std::function<void()>& work) {
  // An arena alone would get no more threads than there are cores.
  const tbb::global_control control(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute(work);
}

}  // namespace ada
