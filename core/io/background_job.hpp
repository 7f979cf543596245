#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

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

// Lets a serial step run beside the one that feeds it. The consumer gets the records in order.
template <class Record>
class Handoff {
 public:
  Handoff(std::string_view stage, std::function<void(const Record&)> consume)
      : consume_(std::move(consume)), job_(stage) {}

  void add(const Record& record) {
    filling_.push_back(record);
    if (filling_.size() == batch_length) pass_on();
  }

  // Returns when the consumer has had all records.
  void finish() {
    pass_on();
    job_.finish();
  }

 private:
  static constexpr std::size_t batch_length = (256 << 10) / sizeof(Record);

  void pass_on() {
    job_.finish();
    passed_.swap(filling_);
    filling_.clear();
    job_.start([this] {
      for (const Record& record : passed_) consume_(record);
    });
  }

  std::function<void(const Record&)> consume_;
  // Apart, as the two threads would otherwise fight over one cache line.
  alignas(128) std::vector<Record> filling_;
  alignas(128) std::vector<Record> passed_;
  BackgroundJob job_;
};

}  // namespace ada
