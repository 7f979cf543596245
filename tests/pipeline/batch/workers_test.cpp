#include "pipeline/batch/workers.hpp"

#include <fmt/core.h>

#include <atomic>

#include "pipeline/graph/thread_pool.hpp"
#include "tests/support/support.hpp"

namespace ada::test {
namespace {

struct SharedOut {
  std::vector<std::size_t> mebibytes;  // each task's budget, in their order
  std::vector<int> alone;
  int most_at_once = 0;
};

// On 8 threads. Tasks that are not alone wait until `expected` of them are at work.
SharedOut share_out(const std::vector<std::size_t>& input_mebibytes, std::size_t memory,
                    std::size_t batch_memory, int expected) {
  const Scratch folder;
  std::vector<Task> tasks;
  for (const std::size_t size : input_mebibytes) {
    const Path file = write_file(folder / fmt::format("{}.json", tasks.size()), "");
    std::filesystem::resize_file(file, size * mebibyte);
    tasks.push_back({.input = {.files = {file}}});
  }
  SharedOut result;
  std::atomic<int> at_work = 0;
  std::atomic<int> most = 0;
  const auto work = [&](const Task& /*task*/, const Worker& worker) -> Epilogue {
    const int now = ++at_work;
    for (int seen = most; seen < now && !most.compare_exchange_weak(seen, now);) {
    }
    std::ignore = wait_until([&] { return worker.is_alone || most >= expected; });
    --at_work;
    return [&result, given = worker.budget.memory, is_alone = worker.is_alone] {
      result.mebibytes.push_back(given / mebibyte);
      result.alone.push_back(is_alone ? 1 : 0);
    };
  };
  with_threads(8, [&] {
    run_workers(tasks, {.memory = memory * mebibyte, .threads = 8}, batch_memory * mebibyte, work);
  });
  result.most_at_once = most;
  return result;
}

TEST_CASE("large inputs run side by side, each with a whole budget, as far as the batch's memory goes") {
  const std::vector<std::size_t> ranks(16, 250);
  const SharedOut roomy = share_out(ranks, 64, 4096, 8);
  CHECK(roomy.most_at_once == 8);
  CHECK(roomy.mebibytes == std::vector<std::size_t>(16, 64));
  CHECK(share_out(ranks, 64, 200, 3).most_at_once == 3);
}

TEST_CASE("a budget that the user sets bounds all inputs together") {
  const std::vector<std::size_t> ranks(4, 250);
  CHECK(share_out(ranks, 64, 64, 1).alone == std::vector<int>(4, 1));
  const SharedOut raised = share_out(ranks, 160, 160, 2);
  CHECK(raised.most_at_once == 2);
  CHECK(raised.mebibytes == std::vector<std::size_t>(4, 80));
  CHECK(share_out({0, 0, 0, 0}, 64, 64, 4).mebibytes == std::vector<std::size_t>(4, 16));
}

TEST_CASE("an input that outweighs the others has all threads to itself") {
  CHECK(share_out({20, 20, 4000, 20}, 64, 4096, 2).alone == std::vector{0, 0, 1, 1});
}

}  // namespace
}  // namespace ada::test
