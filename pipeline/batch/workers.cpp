#include "pipeline/batch/workers.hpp"

#include <sys/resource.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <deque>

#include "pipeline/discovery/paths.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;
using Work = std::function<Epilogue(const Task&, const Worker&)>;

// How many inputs of this size fit the budget, even if every record brings a new name.
std::size_t workers_for(const Input& input, const Budget& budget) {
  constexpr std::uintmax_t memory_for_each_byte = 4;
  constexpr std::uintmax_t usual_compression = 12;
  std::uintmax_t memory = 2 << 20;  // blocks and row batches
  for (const fs::path& file : input.files) {
    std::error_code no_regular_file;
    const std::uintmax_t size = fs::file_size(file, no_regular_file);
    if (no_regular_file) return 1;
    memory += size * memory_for_each_byte * (is_compressed(file) ? usual_compression : 1);
  }
  return std::max<std::size_t>(1, budget.working_memory() / memory);
}

void run_side_by_side(std::span<const Task> tasks, std::size_t workers, const Budget& budget,
                      const Work& work) {
  const Budget share = budget.share(workers);
  // With an arena of its own, a worker that waits for its graph cannot be drawn into another's input.
  std::deque<tbb::task_arena> arenas;
  while (arenas.size() < workers) arenas.emplace_back(static_cast<int>(share.threads));

  std::size_t next = 0;
  const auto supply = [&](tbb::flow_control& control) {
    if (next == tasks.size()) control.stop();
    return next++;
  };
  const auto convert = [&](std::size_t task) {
    const auto worker = static_cast<std::size_t>(tbb::this_task_arena::current_thread_index());
    return arenas[worker].execute([&] { return work(tasks[task], {share, false}); });
  };
  constexpr auto in_order = tbb::filter_mode::serial_in_order;
  constexpr std::size_t waiting_epilogues = 8;  // for each worker, so that one slow input holds up no other
  tbb::task_arena(static_cast<int>(workers)).execute([&] {
    tbb::parallel_pipeline(
        workers * waiting_epilogues,
        tbb::make_filter<void, std::size_t>(in_order, supply) &
            tbb::make_filter<std::size_t, Epilogue>(tbb::filter_mode::parallel, convert) &
            tbb::make_filter<Epilogue, void>(in_order, [](const Epilogue& epilogue) { epilogue(); }));
  });
}

}  // namespace

void run_workers(std::span<const Task> tasks, const Budget& budget, const Work& work) {
  constexpr std::size_t descriptors_for_each_worker = 16;
  const std::size_t most = std::min(budget.threads, spare_descriptors() / descriptors_for_each_worker);
  while (!tasks.empty()) {
    std::size_t workers = most;
    std::size_t small = 0;
    for (; most > 1 && small < tasks.size(); ++small) {
      const std::size_t room = workers_for(tasks[small].input, budget);
      if (room == 1) break;
      workers = std::min(workers, room);
    }
    if (small > 1) {
      run_side_by_side(tasks.first(small), std::min(workers, small), budget, work);
    } else {
      work(tasks.front(), {budget, true})();
    }
    tasks = tasks.subspan(std::max<std::size_t>(small, 1));
  }
}

std::size_t spare_descriptors() {
  constexpr rlim_t own = 8;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::max(limit.rlim_cur, own) - own;
}

}  // namespace ada
