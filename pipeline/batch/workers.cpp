#include "pipeline/batch/workers.hpp"

#include <sys/resource.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "pipeline/graph/quotas.hpp"
#include "pipeline/sources/compressed_names.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;
using Work = std::function<Epilogue(const Task&, const Worker&)>;

// The budget in which an input of any length is read at full speed.
std::size_t full_memory() { return Budget().memory; }

// What one input asks for.
struct Demand {
  std::uintmax_t bytes = 0;  // of its files, roughly as they are when decompressed
  std::size_t memory = 0;
  bool must_be_alone = false;

  [[nodiscard]] bool is_large() const { return memory == full_memory(); }
};

Demand demand_of(const Input& input, const Budget& budget) {
  constexpr std::uintmax_t usual_compression = 12;
  constexpr std::uintmax_t memory_for_each_byte = 4;  // even if every record brings a new name
  constexpr std::uintmax_t blocks_and_rows = 2 << 20;
  Demand demand;
  bool has_zstd = false;
  for (const fs::path& file : input.files) {
    std::error_code no_regular_file;
    const std::uintmax_t size = fs::file_size(file, no_regular_file);
    if (no_regular_file) return {.must_be_alone = true};
    demand.bytes += size * (is_compressed(file) ? usual_compression : 1);
    has_zstd = has_zstd || file.extension() == ".zst";
  }
  const std::uintmax_t at_worst = (blocks_and_rows + (demand.bytes * memory_for_each_byte)) / 3 * 4;
  demand.memory = std::min<std::uintmax_t>(at_worst, full_memory());
  // A raised budget may be meant for the window of zstd --long.
  demand.must_be_alone = has_zstd && budget.memory > full_memory() && 2 * at_worst > budget.memory;
  return demand;
}

// A large input has many spill files open.
std::size_t workers_for(const Demand& demand, std::size_t batch_memory, std::size_t descriptors) {
  if (demand.must_be_alone) return 1;
  return std::min(batch_memory / demand.memory, descriptors / (demand.is_large() ? 64 : 16));
}

std::vector<Demand> demands_of(std::span<const Task> tasks, const Budget& budget) {
  std::vector<Demand> demands;
  std::uintmax_t total = 0;
  for (const Task& task : tasks) total += demands.emplace_back(demand_of(task.input, budget)).bytes;
  // An input that outweighs all others would only leave them waiting for it.
  for (Demand& demand : demands)
    demand.must_be_alone = demand.must_be_alone || (demand.is_large() && demand.bytes > total / 3 * 2);
  return demands;
}

void allow_all_descriptors() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

Budget share_of(const Budget& budget, std::size_t workers, const Demand& largest) {
  constexpr std::size_t useful_threads = 16;
  Budget share = budget.share(workers);
  share.memory = std::max(share.memory, largest.memory);
  // Threads that find no further input then help with the last ones.
  if (largest.is_large()) share.threads = std::max(share.threads, std::min(budget.threads, useful_threads));
  return share;
}

void run_side_by_side(std::span<const Task> tasks, std::size_t workers, const Budget& share,
                      const Work& work) {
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
  // A thread does more good with an input of its own than by sharing one.
  tbb::task_arena(static_cast<int>(workers), 1, tbb::task_arena::priority::high).execute([&] {
    tbb::parallel_pipeline(
        workers * waiting_epilogues,
        tbb::make_filter<void, std::size_t>(in_order, supply) &
            tbb::make_filter<std::size_t, Epilogue>(tbb::filter_mode::parallel, convert) &
            tbb::make_filter<Epilogue, void>(in_order, [](const Epilogue& epilogue) { epilogue(); }));
  });
}

}  // namespace

void run_workers(std::span<const Task> tasks, const Budget& budget, std::size_t batch_memory,
                 const Work& work) {
  if (tasks.size() > 1) allow_all_descriptors();
  const std::size_t descriptors = spare_descriptors();
  const std::vector<Demand> demands = demands_of(tasks, budget);
  for (std::size_t first = 0; first < tasks.size();) {
    std::size_t workers = budget.threads;
    std::size_t count = 0;
    Demand largest;
    for (const Demand& demand : std::span(demands).subspan(first)) {
      const std::size_t room = std::min(workers, workers_for(demand, batch_memory, descriptors));
      if (room < 2) break;
      workers = room;
      largest = std::ranges::max(largest, demand, {}, &Demand::memory);
      ++count;
    }
    if (count > 1) {
      workers = std::min(workers, count);
      run_side_by_side(tasks.subspan(first, count), workers, share_of(budget, workers, largest), work);
    } else {
      work(tasks[first], {budget, true})();
    }
    first += std::max<std::size_t>(count, 1);
  }
}

std::size_t default_batch_memory() { return std::max(full_memory(), available_memory() / 4); }

std::size_t spare_descriptors() {
  constexpr rlim_t own = 8;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::max(limit.rlim_cur, own) - own;
}

}  // namespace ada
