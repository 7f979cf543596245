#pragma once

#include <condition_variable>
#include <exception>
#include <filesystem>
#include <mutex>
#include <thread>
#include <vector>

namespace ada::batch {

// Gives files their final names only once they, and the files that they depend on, are on the disk. It does
// so in the background and for many at a time, so that no worker waits for the disk.
class Publisher {
 public:
  struct Item {
    std::filesystem::path draft;
    std::filesystem::path name;
    std::vector<std::filesystem::path> dependencies;

    void depend_on(const std::filesystem::path& file);
  };

  // The drafts and their final names are in `folder`, and all else is on its file system.
  explicit Publisher(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // For any thread.
  void add(Item item);
  // Waits for all that was added, and throws the first Error.
  void finish();

 private:
  void publish_waiting();

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::vector<Item> waiting_;
  std::exception_ptr failure_;
  std::condition_variable_any pause_;
  std::jthread thread_;  // starts with the first item
};

}  // namespace ada::batch
