#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace ada {

// Work that a free thread of the pool may do while its owner goes on. If no thread has begun it when the
// owner needs the result, the owner does it. So nothing waits for a thread to become free.
class BackgroundJob {
 public:
  // `stage` is for a StageTimer.
  explicit BackgroundJob(std::string_view stage);
  BackgroundJob(BackgroundJob&&) noexcept = default;
  BackgroundJob& operator=(BackgroundJob&&) = delete;
  ~BackgroundJob() { cancel(); }

  // Finishes the earlier work first. Any thread may call it.
  void start(std::function<void()> work);

  // Returns when the work is done, and throws what that threw.
  void finish() const;

  // Afterwards no thread is at the work, whether it was done or not.
  void cancel() noexcept;

 private:
  struct State;
  class Queue;
  std::shared_ptr<State> state_;  // null once it is moved from
};

}  // namespace ada
