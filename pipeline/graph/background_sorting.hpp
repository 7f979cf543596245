#pragma once

#include <tbb/task_group.h>

#include <utility>

#include "pipeline/graph/stage_timer.hpp"
#include "stages/sort/sort_space.hpp"

namespace ada {

// While it lives, the pool's threads sort and spill the runs of a SortSpace, which takes that work off the
// stage that fills them.
class BackgroundSorting {
 public:
  explicit BackgroundSorting(SortSpace& space) : space_(space) {
    space.run_in_background = [this](std::function<void()> job) {
      jobs_.run([job = std::move(job)] {
        const StageTimer timer("sort and spill", StageTimer::Runs::serially);
        job();
      });
    };
  }
  BackgroundSorting(const BackgroundSorting&) = delete;
  BackgroundSorting& operator=(const BackgroundSorting&) = delete;
  ~BackgroundSorting() {
    space_.run_in_background = nullptr;
    jobs_.wait();
  }

 private:
  SortSpace& space_;
  tbb::task_group_context context_{
      tbb::task_group_context::isolated};  // it outlives the graphs that add jobs
  tbb::task_group jobs_{context_};
};

}  // namespace ada
