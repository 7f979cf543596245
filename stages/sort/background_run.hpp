#pragma once

#include <exception>
#include <mutex>
#include <vector>

#include "stages/sort/run_merger.hpp"

namespace ada {

// Sorts the records of a run, and writes them to its place in the spill file, if it has one.
template <class Order, class Record>
void sort_and_spill(std::span<Record> records, SortedRun<Record>& run, const SpillFile* file) {
  Order::sort(records);
  run.first = records.front();
  run.last = records.back();
  if (file != nullptr) file->write_reserved<Record>(run.offset, records);
}

// A full run that another thread may sort and spill while its sorter fills the next. Whichever comes first
// does the work, so it is done even if no other thread is free.
template <class Record, class Order>
class BackgroundRun {
 public:
  // Takes the records of the last of `runs`, and leaves the buffer of the run before in their place.
  void begin(std::vector<Record>& records, const SpillFile& file,
             const std::vector<SortedRun<Record>>& runs) {
    const std::scoped_lock lock(mutex_);
    records_.swap(records);
    run_ = runs.back();
    place_ = runs.size() - 1;
    file_ = &file;
  }

  // Whether another thread is at work on it.
  bool is_busy() { return !std::unique_lock(mutex_, std::try_to_lock).owns_lock(); }

  // For any thread, any number of times.
  void work() {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr) return;
    try {
      sort_and_spill<Order>(std::span(records_), run_, file_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    file_ = nullptr;
  }

  // Completes the run, if one has begun.
  void finish(std::vector<SortedRun<Record>>& runs) {
    work();
    if (failure_) std::rethrow_exception(failure_);
    if (!records_.empty()) runs[place_] = run_;
    records_.clear();
  }

  // Afterwards no thread touches the file.
  void abandon() {
    const std::scoped_lock lock(mutex_);
    file_ = nullptr;
    records_ = std::vector<Record>();
  }

 private:
  std::mutex mutex_;
  std::vector<Record> records_;
  const SpillFile* file_ = nullptr;  // null unless work is left
  SortedRun<Record> run_{};
  std::size_t place_ = 0;
  std::exception_ptr failure_;
};

}  // namespace ada
