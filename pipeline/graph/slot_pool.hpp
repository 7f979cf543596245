#pragma once

#include <algorithm>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace ada {

// The buffers of a graph's messages. A thread gets back the one that it used last, whose bytes are still in
// its own core's cache. Those of another core take several times as long to overwrite.
template <class Slot>
class SlotPool {
 public:
  // No more than `most` are ever out at once.
  explicit SlotPool(std::size_t most) : most_(most) {}

  Slot* take() {
    const std::scoped_lock lock(mutex_);
    const std::thread::id thread = std::this_thread::get_id();
    auto found = std::ranges::find(free_, thread, &Entry::thread);
    if (found == free_.end() && entries_.size() < most_)
      found = free_.insert(found, &entries_.emplace_back());
    if (found == free_.end()) --found;
    Entry* entry = *found;
    free_.erase(found);
    entry->thread = thread;
    return entry;
  }

  void give_back(Slot* slot) {
    const std::scoped_lock lock(mutex_);
    free_.insert(free_.begin(), static_cast<Entry*>(slot));
  }

 private:
  struct Entry : Slot {
    std::thread::id thread;
  };

  std::size_t most_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
  std::vector<Entry*> free_;  // the latest first
};

}  // namespace ada
