#include "core/io/background_job.hpp"

#include <oneapi/tbb/mutex.h>
#include <tbb/task_arena.h>

#include <exception>
#include <mutex>
#include <utility>

#include "core/time/stage_timer.hpp"

namespace ada {

struct BackgroundJob::State {
  // The caller holds the mutex.
  void run() {
    if (!work) return;
    try {
      const StageTimer timer(stage, StageTimer::Runs::serially);
      std::exchange(work, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
  }

  void finish() {
    run();
    if (failure) std::rethrow_exception(failure);
  }

  std::string_view stage;
  tbb::mutex mutex;  // it spins before it sleeps, and most work is short
  std::function<void()> work;
  std::exception_ptr failure;
};

BackgroundJob::BackgroundJob(std::string_view stage) : state_(std::make_shared<State>()) {
  state_->stage = stage;
}

void BackgroundJob::start(std::function<void()> work) {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->finish();
    state_->work = std::move(work);
  }
  // TBB would add a thread to a pool of one.
  if (tbb::this_task_arena::max_concurrency() == 1) {
    finish();
    return;
  }
  tbb::this_task_arena::enqueue([state = state_] {
    const std::scoped_lock lock(state->mutex);
    state->run();
  });
}

void BackgroundJob::finish() const {
  if (!state_) return;
  const std::scoped_lock lock(state_->mutex);
  state_->finish();
}

void BackgroundJob::cancel() noexcept {
  if (!state_) return;
  const std::scoped_lock lock(state_->mutex);
  state_->work = nullptr;
}

}  // namespace ada
