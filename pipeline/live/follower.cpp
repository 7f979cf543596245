#include "pipeline/live/follower.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <deque>
#include <thread>
#include <utility>

#include "core/model/limits.hpp"
#include "pipeline/batch/workers.hpp"
#include "pipeline/discovery/log_search.hpp"
#include "pipeline/live/followed_log.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds tick(50);

// Repeats a step at every tick, or less often if finding no news would take over 0.3% of a core.
class Pacer {
 public:
  // `step` returns whether it found news.
  void run_if_due(const std::function<bool()>& step) {
    if (Clock::now() < due_) return;
    const std::chrono::nanoseconds before = thread_time();
    if (step()) return;
    const std::chrono::nanoseconds cost = thread_time() - before;
    // The cheaper of two, as one step may have met cold caches.
    due_ = Clock::now() + (333 * std::min(cost, std::exchange(last_cost_, cost)));
  }

 private:
  static std::chrono::nanoseconds thread_time() {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  Clock::time_point due_;
  std::chrono::nanoseconds last_cost_{};
};

class Follower {
 public:
  Follower(std::span<const std::string> paths, const std::optional<fs::path>& output,
           const ReportOptions& options, const Budget& budget, const FollowHooks& hooks)
      : paths_(paths), placement_(paths, output), options_(options), space_(budget), hooks_(hooks) {}

  void run() {
    Pacer searches;
    Pacer polls;
    while (!hooks_.should_stop()) {
      bool has_news = false;
      searches.run_if_due([&] { return has_news = find_new_logs(); });
      if (has_news) polls = {};
      polls.run_if_due([&] { return has_news = poll(); });
      hooks_.on_idle();
      std::this_thread::sleep_for(has_news ? tick / 10 : tick);
    }
    find_new_logs();
    poll();
    for (FollowedLog& log : logs_) log.finish();
  }

 private:
  bool poll() {
    bool has_news = false;
    for (std::size_t i = 0; FollowedLog & log : logs_) has_news = log.poll(i++ < most_open_) || has_news;
    return has_news;
  }

  bool find_new_logs() {
    std::vector<Task> tasks;
    for (const std::string& path : paths_) {
      if (known_.contains(path)) continue;
      for (const fs::path& file : logs_at(path)) {
        if (known_.insert(file).second && places_.insert(placement_.absolute(file)).second)
          tasks.push_back({.input = log_input(file)});
      }
    }
    placement_.place(tasks);
    for (Task& task : tasks) add(std::move(task));
    return !tasks.empty();
  }

  std::vector<fs::path> logs_at(const fs::path& path) {
    std::error_code reported_on_reading;
    const fs::file_type type = fs::status(path, reported_on_reading).type();
    if (type == fs::file_type::not_found) return {};
    if (type != fs::file_type::directory) return {path};
    if (paths_.size() == 1 && logs_.empty()) placement_.rebase(path);  // it may not have existed at first
    LogSearch search = search_for_logs(path);
    for (const Error& failure : search.failures) {
      if (failures_.insert(failure.what()).second) hooks_.on_failure(failure);
    }
    return std::move(search.files);
  }

  void add(Task task) {
    limits::followed_logs.check(logs_.size() + 1);
    struct stat status{};
    ::stat(task.input.path.c_str(), &status);
    FollowedLog& log = logs_.emplace_back(std::move(task), options_, space_, hooks_);
    for (const FollowedLog& other : logs_) log.inherit_from(other, status.st_ino);
  }

  std::span<const std::string> paths_;
  Placement placement_;
  const ReportOptions& options_;
  SortSpace space_;
  const FollowHooks& hooks_;
  std::size_t most_open_ = spare_descriptors() / 3;
  std::deque<FollowedLog> logs_;
  std::set<std::string> known_;   // as they were found
  std::set<std::string> places_;  // the same, absolute
  std::set<std::string> failures_;
};

}  // namespace

void follow(std::span<const std::string> paths, const std::optional<fs::path>& output,
            const ReportOptions& options, const Budget& budget, const FollowHooks& hooks) {
  Follower(paths, output, options, budget, hooks).run();
}

}  // namespace ada
