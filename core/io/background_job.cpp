#include "core/io/background_job.hpp"

#include <oneapi/tbb/mutex.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <deque>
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
  std::atomic<bool> is_queued = false;
};

// The jobs that a free thread may take. A job is in it at most once, so it stays short while all threads are
// busy. TBB's tasks own nothing, as those that are left at exit are never destroyed.
class BackgroundJob::Queue {
 public:
  static void offer(const std::shared_ptr<State>& job) {
    if (job->is_queued.exchange(true)) return;
    static auto* const queue = new Queue();  // never deleted, as a thread may still use it at exit
    const std::scoped_lock lock(queue->mutex_);
    queue->jobs_.push_back(job);
    tbb::this_task_arena::enqueue([] { queue->run_oldest(); });
  }

 private:
  void run_oldest() {
    std::unique_lock listing(mutex_);
    const std::shared_ptr<State> job = std::move(jobs_.front());
    jobs_.pop_front();
    listing.unlock();
    job->is_queued = false;
    const std::scoped_lock lock(job->mutex);
    job->run();
  }

  tbb::mutex mutex_;
  std::deque<std::shared_ptr<State>> jobs_;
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
  } else {
    Queue::offer(state_);
  }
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
