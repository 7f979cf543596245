#pragma once

#include <exception>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "stages/sort/run_merger.hpp"

namespace ada {

// A full run that another thread may sort and spill while its sorter fills the next. Whichever comes first
// does the work, so it is done even if no other thread is free.
template <class Record, class Order>
class BackgroundRun {
 public:
  // Takes the records, and leaves the buffer of the run before in their place. The run gets its place among
  // `runs` at once, and its first and last record from finish().
  void begin(std::vector<Record>& records, SpillFile& file, std::vector<SortedRun<Record>>& runs) {
    const std::scoped_lock lock(mutex_);
    records_.swap(records);
    offset_ = file.reserve(records_.size() * sizeof(Record));
    place_ = runs.size();
    runs.push_back({.length = records_.size(), .offset = offset_});
    file_ = &file;
  }

  // Whether another thread is at work on it.
  bool is_busy() { return !std::unique_lock(mutex_, std::try_to_lock).owns_lock(); }

  // For any thread, any number of times.
  void work() {
    const std::scoped_lock lock(mutex_);
    if (file_ == nullptr) return;
    try {
      Order::sort(std::span(records_));
      file_->write_reserved<Record>(offset_, records_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    file_ = nullptr;
  }

  // Completes the run, if one has begun.
  void finish(std::vector<SortedRun<Record>>& runs) {
    work();
    if (failure_) std::rethrow_exception(failure_);
    if (records_.empty()) return;
    runs[place_].first = records_.front();
    runs[place_].last = records_.back();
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
  std::uint64_t offset_ = 0;
  std::size_t place_ = 0;
  std::exception_ptr failure_;
};

}  // namespace ada
