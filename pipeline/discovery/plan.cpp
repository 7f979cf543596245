#include "pipeline/discovery/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "core/io/file.hpp"
#include "core/model/limits.hpp"
#include "core/text/text.hpp"
#include "pipeline/discovery/foreign_files.hpp"
#include "pipeline/discovery/log_search.hpp"
#include "pipeline/discovery/paths.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

Error nothing_found_in(const fs::path& folder, const LogSearch& search) {
  const fs::path& place = search.operator_profile.empty() ? folder : search.operator_profile;
  if (const std::optional<ContentError> foreign = foreign_input(place))
    return Error(fmt::format("{}: {}", place.string(), foreign->what()), std::string(foreign->advice()));
  return Error(fmt::format("no log or profile found in {}", folder.string()),
               "ada-pa looks for logs, for a capture's raw data, kernel_details.csv, op_summary*.csv, "
               "trace_view.json, msprof_*.json and database, and for MindSpore's files.\n"
               "It skips hidden files, and other CSV and JSON files. To read such a file, name it.");
}

class Planner {
 public:
  Planner(std::span<const std::string> paths, const std::optional<fs::path>& output)
      : placement_(paths, output), output_(output) {}

  void add_file(const fs::path& path) {
    attempt([&] {
      for (Input& input : find_inputs(path)) add(std::move(input), true);
    });
  }

  void add_folder(const fs::path& folder) {
    const std::size_t failures_before = plan_.failures.size();
    LogSearch search = search_for_logs(folder);
    std::ranges::move(search.failures, std::back_inserter(plan_.failures));

    std::size_t captures = 0;
    attempt([&] {
      for (Input& input : find_inputs(folder)) captures += add_capture(std::move(input), folder) ? 1 : 0;
    });
    for (const fs::path& file : search.files) {
      if (!capture_folders_.contains(file.parent_path()) && !capture_files_.contains(file))
        add(log_input(file), false);
    }
    if (captures == 0 && search.files.empty() && plan_.failures.size() == failures_before)
      plan_.failures.push_back(nothing_found_in(folder, search));
  }

  Plan finish() && {
    std::ranges::stable_sort(plan_.tasks, [](const Task& a, const Task& b) {
      return ::strverscmp(a.name.c_str(), b.name.c_str()) < 0;
    });
    // A lone capture, even of several devices, has no other to be kept apart from.
    const auto is_of_first_capture = [this](const Task& task) {
      const bool may_share = plan_.tasks.size() == 1 || task.input.format->shares_folder;
      return task.is_named && may_share &&
             task.input.path.parent_path() == plan_.tasks.front().input.path.parent_path();
    };
    if (!plan_.tasks.empty() && plan_.failures.empty() &&
        std::ranges::all_of(plan_.tasks, is_of_first_capture))
      placement_.rebase(plan_.tasks.front().input.path.parent_path());
    placement_.place(plan_.tasks);
    return std::move(plan_);
  }

 private:
  void attempt(const std::function<void()>& search) {
    try {
      search();
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      plan_.failures.push_back(error);
    }
  }

  // Some of our reports have the names of the vendors' own tables.
  [[nodiscard]] bool is_report(const Input& input, const fs::path& searched) const {
    if (!output_ || !input.format->has_fixed_report_names) return false;
    const fs::path output = placement_.absolute(*output_);
    return !is_within(placement_.absolute(searched), output) &&
           is_within(placement_.absolute(input.path), output);
  }

  bool add_capture(Input input, const fs::path& searched) {
    if (is_report(input, searched)) return false;
    if (input.owns_folder) capture_folders_.insert(input.path.parent_path());
    capture_files_.insert(input.companions.begin(), input.companions.end());
    // As logs they have no dump, so they are counted as skipped.
    for (const fs::path& file : input.skipped) add(log_input(file), false);
    add(std::move(input), true);
    return true;
  }

  void add(Input input, bool is_named) {
    bool is_new = input.files.empty();
    for (const fs::path& file : input.files)
      is_new = files_.insert(placement_.absolute(file)).second || is_new;
    if (!is_new) return;
    std::string name = placement_.absolute(input.path);
    plan_.tasks.push_back({.input = std::move(input), .is_named = is_named, .name = std::move(name)});
    limits::batch_inputs.check(plan_.tasks.size());
  }

  Placement placement_;
  std::optional<fs::path> output_;
  std::set<std::string> files_;
  std::set<fs::path> capture_folders_;  // in which no file is a log
  std::set<fs::path> capture_files_;
  Plan plan_;
};

}  // namespace

Plan make_plan(std::span<const std::string> paths, const std::optional<fs::path>& output) {
  limits::batch_inputs.check(paths.size());
  Planner planner(paths, output);
  // Named files come first: unlike a found one, they fail if they hold no dump.
  std::vector<std::string> folders;
  for (const std::string& path : paths) {
    std::error_code reported_on_reading;
    if (path != "-" && fs::is_directory(path, reported_on_reading)) {
      folders.push_back(path);
    } else {
      planner.add_file(path);
    }
  }
  for (const std::string& folder : folders) planner.add_folder(folder);
  return std::move(planner).finish();
}

std::vector<std::string> read_path_list(const fs::path& list) {
  std::string text = read_whole_file(list == "-" ? "/dev/stdin" : list, std::size_t{256} << 20);
  if (is_utf16(text)) {
    throw Error(fmt::format("{}: the list is UTF-16, not UTF-8", list.string()),
                "Convert it with iconv -f UTF-16 -t UTF-8.");
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  const bool has_lines = text.find('\0') == std::string::npos;
  if (has_lines) std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> paths;
  for (const auto line : std::views::split(text, has_lines ? '\n' : '\0')) {
    std::string path(line.begin(), line.end());
    if (has_lines) path.erase(path.find_last_not_of(" \t") + 1);
    if (!path.empty()) paths.push_back(std::move(path));
  }
  if (paths.empty()) throw Error(fmt::format("{} lists no inputs", list.string()), "Give one path per line.");
  return paths;
}

}  // namespace ada
