#include "pipeline/live/follower.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <deque>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "core/model/limits.hpp"
#include "core/text/hash.hpp"
#include "pipeline/batch/workers.hpp"
#include "pipeline/discovery/log_search.hpp"
#include "pipeline/live/followed_log.hpp"
#include "pipeline/live/log_families.hpp"
#include "pipeline/live/non_logs.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds tick(50);

// Repeats a step at every tick, or less often if finding no news would take over 0.3% of a core.
class Throttle {
 public:
  // `step` returns whether it found news.
  void run_if_due(const std::function<bool()>& step) {
    if (Clock::now() < due_) return;
    const std::chrono::nanoseconds before = thread_time();
    if (step()) return;
    const std::chrono::nanoseconds cost = thread_time() - before;
    // One slow step may only have met cold caches, so the cheaper of the last two counts.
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

// Only logs with the same key can want the same names for their reports: a.log, a.err and a_rank0.log.
std::string report_name_key(const fs::path& log) {
  std::string stem = log_input(log).stem;
  for (std::size_t at = 0; (at = stem.rfind("_rank")) != std::string::npos &&
                           stem.find_first_not_of("0123456789", at + 5) == std::string::npos;)
    stem.erase(at);
  return log.parent_path() / stem;
}

class Follower {
 public:
  Follower(std::span<const std::string> paths, const std::optional<fs::path>& output,
           const ReportOptions& options, const Budget& budget, const FollowHooks& hooks)
      : placement_(paths, output), context_{.options = options, .hooks = hooks, .space = SortSpace(budget)} {
    for (const std::string& path : paths) roots_.push_back({path});
  }

  void run() {
    const FollowHooks& hooks = context_.hooks;
    Throttle searches;
    Throttle polls;
    while (!hooks.should_stop()) {
      bool has_news = false;
      searches.run_if_due([&] { return has_news = find_new_logs(); });
      if (logs_.empty() && std::ranges::all_of(roots_, &Root::is_done)) return;
      if (has_news) polls = {};
      polls.run_if_due([&] { return has_news = poll(); });
      hooks.on_idle();
      std::this_thread::sleep_for(has_news ? tick / 10 : tick);
    }
    find_new_logs();
    poll();
    poll();  // for a renamed file that its earlier log has just let go
    for (FollowedLog& log : logs_) log.finish();
  }

 private:
  // A path as the user gave it.
  struct Root {
    std::string path;
    bool has_appeared = false;
    bool is_done = false;  // a file that has been added, or whatever has been refused
  };

  bool poll() {
    bool has_news = false;
    std::size_t spare = most_open_;
    for (FollowedLog& log : logs_) has_news = log.poll(spare) || has_news;
    context_.is_first_look = false;
    return has_news;
  }

  bool find_new_logs() {
    std::vector<std::string> found;
    for (Root& root : roots_) {
      attempt([&] { search(root, found); });
    }
    const bool has_news = !found.empty();
    add_all(std::move(found));
    return has_news;
  }

  void search(Root& root, std::vector<std::string>& found) {
    if (root.is_done) return;
    std::error_code reported_on_reading;
    const fs::file_type type = fs::status(root.path, reported_on_reading).type();
    if (type == fs::file_type::not_found) return;
    if (type != fs::file_type::directory) {
      root.is_done = true;
      if (const std::optional<Error> refusal = refusal_of_file(root.path)) throw Error(*refusal);
      keep_if_new(root.path, found);
      return;
    }
    if (roots_.size() == 1 && logs_.empty())
      placement_.rebase(root.path);  // it may not have existed at first
    const bool is_new = !std::exchange(root.has_appeared, true);
    const std::optional<Error> refusal = is_new ? refusal_of_folder(root.path) : std::nullopt;
    const LogSearch search = search_for_logs(root.path);
    for (const Error& failure : search.failures) report(failure);
    root.is_done = refusal && search.files.empty();
    if (root.is_done) throw Error(*refusal);
    if (refusal) {
      context_.hooks.on_note(fmt::format(
          "{}: -f follows only GE logs. To read this folder's captures, run without -f", root.path));
    } else if (is_new && search.files.empty()) {
      context_.hooks.on_note(fmt::format("waiting for a GE log to appear in {}", root.path));
    }
    for (const fs::path& file : search.files) keep_if_new(file, found);
  }

  void keep_if_new(const fs::path& file, std::vector<std::string>& found) {
    if (seen_.contains(hash_of(file.native()))) return;
    limits::followed_logs.check(logs_.size() + found.size() + 1);
    seen_.insert(hash_of(file.native()));
    if (families_.add(placement_.absolute(file))) found.push_back(file);
  }

  // Tasks are large, so they are placed in small groups.
  void add_all(std::vector<std::string> paths) {
    std::vector<std::pair<std::uint64_t, std::size_t>> groups;
    for (std::string& path : paths) {
      groups.emplace_back(hash_of(report_name_key(placement_.absolute(path))), logs_.size());
      add(std::move(path));
    }
    std::ranges::sort(groups);
    for (auto first = groups.begin(); first != groups.end();) {
      std::vector<Task> tasks;
      for (auto at = first; at != groups.end() && at->first == first->first; ++at)
        tasks.push_back({.input = log_input(context_.names[at->second].path)});
      placement_.place(tasks);
      for (const Task& task : tasks) {
        LogName& name = context_.names[(first++)->second];
        name.stem = task.input.stem;
        name.folder = &*report_folders_.insert(task.folder).first;
      }
    }
  }

  void add(std::string path) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    std::optional<std::uint64_t> former;
    if (const auto owner = context_.file_owners.find({status.st_dev, status.st_ino});
        owner != context_.file_owners.end())
      former = context_.names[owner->second].family;
    const auto [family, is_rotated] = families_.join(placement_.absolute(path), former);
    context_.names.push_back({.path = std::move(path), .family = family, .is_rotated = is_rotated});
    logs_.emplace_back(logs_.size(), context_);
  }

  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& failure) {
      report(failure);
    }
  }

  // Each search would meet it again.
  void report(const std::exception& failure) {
    if (failures_.insert(failure.what()).second) context_.hooks.on_failure(failure);
  }

  std::vector<Root> roots_;
  Placement placement_;
  std::set<std::string> report_folders_;
  FollowContext context_;
  std::deque<FollowedLog> logs_;
  LogFamilies families_;
  boost::unordered_flat_set<std::uint64_t> seen_;  // hashes of paths as they were found
  std::set<std::string> failures_;
  std::size_t most_open_ = spare_descriptors() / 3;
};

}  // namespace

void follow(std::span<const std::string> paths, const std::optional<fs::path>& output,
            const ReportOptions& options, const Budget& budget, const FollowHooks& hooks) {
  Follower(paths, output, options, budget, hooks).run();
}

}  // namespace ada
