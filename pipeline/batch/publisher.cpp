#include "pipeline/batch/publisher.hpp"

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <utility>

#include "core/io/file.hpp"
#include "core/model/error.hpp"

namespace ada::batch {
namespace {

// Syncing a whole file system is quicker for many files, but also waits for what other programs wrote.
constexpr std::size_t most_synced_singly = 32;

// The work of about this long is done again after a kill, and the end of a batch waits for its files.
constexpr std::chrono::milliseconds publishing_interval{250};

void sync_items(const std::vector<Publisher::Item>& items, const std::filesystem::path& folder) {
  std::size_t files = 0;
  for (const Publisher::Item& item : items) files += 1 + item.dependencies.size();
  if (files <= most_synced_singly) {
    try {
      for (const Publisher::Item& item : items) {
        for (const std::filesystem::path& file : item.dependencies) File::open(file).sync();
        File::open(item.draft).sync();
      }
      return;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another run may have replaced a file
    }
  }
  sync_file_system(folder);
}

}  // namespace

void Publisher::Item::depend_on(const std::filesystem::path& file) {
  if (dependencies.size() < most_synced_singly) dependencies.push_back(file);
}

void Publisher::add(Item item) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(item));
  if (thread_.joinable()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      {
        std::unique_lock paused(mutex_);
        pause_.wait_for(paused, stop, publishing_interval, [] { return false; });
      }
      publish_waiting();
    }
  });
}

void Publisher::publish_waiting() {
  std::vector<Item> items;
  {
    const std::scoped_lock lock(mutex_);
    items.swap(waiting_);
  }
  if (items.empty()) return;
  try {
    sync_items(items, folder_);
    for (const Item& item : items) {
      // If the draft is gone, another run of the same batch has published it.
      if (std::rename(item.draft.c_str(), item.name.c_str()) != 0 && errno != ENOENT)
        throw file_error("write", item.name, errno);
    }
    sync_folder(folder_);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

void Publisher::finish() {
  thread_ = {};
  publish_waiting();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace ada::batch
