#include "core/io/background_job.hpp"

#include <numeric>
#include <stdexcept>

#include "pipeline/graph/thread_pool.hpp"
#include "tests/support/support.hpp"

namespace ada::test {

TEST_CASE("a background job does each piece of work once, in order, on any number of threads") {
  for (const std::size_t threads : {1U, 2U, 8U}) {
    with_threads(threads, [] {
      std::vector<int> done;
      BackgroundJob job("test");
      for (int i = 0; i < 1000; ++i) job.start([&done, i] { done.push_back(i); });
      job.finish();
      std::vector<int> expected(1000);
      std::iota(expected.begin(), expected.end(), 0);
      CHECK(done == expected);
    });
  }
}

TEST_CASE("a background job keeps throwing its failure, and does no later work") {
  with_threads(2, [] {
    bool has_run = false;
    BackgroundJob job("test");
    job.start([] { throw std::runtime_error("the disk is full"); });
    CHECK_THROWS_WITH(job.finish(), "the disk is full");
    CHECK_THROWS_WITH(job.start([&] { has_run = true; }), "the disk is full");
    CHECK_FALSE(has_run);
  });
}

}  // namespace ada::test
