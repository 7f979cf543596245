#include "pipeline/discovery/log_search.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "pipeline/discovery/paths.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

bool is_capture(const fs::path& folder) {
  const std::string name = (folder.has_filename() ? folder : folder.parent_path()).filename();
  return name.ends_with("_ascend_pt") || name.ends_with("_ascend_ms") || name.starts_with("PROF_0") ||
         name == "ASCEND_PROFILER_OUTPUT" || name == "mindstudio_profiler_output";
}

bool may_be_log(const fs::path& file) {
  static constexpr auto other_kinds = std::to_array<std::string_view>(
      {".csv", ".json", ".html", ".pftrace",  // all that we write
       ".bin", ".ckpt", ".db", ".mindrecord", ".npy", ".om", ".onnx", ".pt", ".pth", ".safetensors", ".so"});
  const fs::path name = uncompressed_name(file);
  const std::string& text = name.native();
  const bool is_draft_of_sed = text.size() == 9 && text.starts_with("sed") && !name.has_extension();
  return !is_draft_of_sed && text.find(".slice_") == std::string::npos &&
         std::ranges::find(other_kinds, name.extension().native()) == other_kinds.end();
}

class Walk {
 public:
  // Links come last, so that a file is found under its own name if it can be.
  LogSearch run(const fs::path& root) && {
    std::error_code reported_on_reading;
    roots_.push_back(fs::canonical(root, reported_on_reading));
    visit(root);
    for (; !links_.empty(); links_.pop_front()) follow(links_.front());
    std::ranges::sort(found_.files, {}, &fs::path::native);
    return std::move(found_);
  }

 private:
  void visit(const fs::path& folder) {
    if (is_capture(folder)) return;
    if (std::exchange(is_below_root_, true)) found_.subfolders.push_back(folder);
    std::error_code failure;
    const std::vector<fs::directory_entry> entries = entries_of(folder, failure);
    if (failure && failure != std::errc::no_such_file_or_directory)
      found_.failures.push_back(file_error("search", folder, failure.value()));
    for (const fs::directory_entry& entry : entries) {
      if (entry.path().filename().native().starts_with('.')) continue;
      std::error_code vanished;
      if (entry.is_symlink(vanished)) {
        links_.push_back(entry.path());
      } else if (entry.is_directory(vanished)) {
        visit(entry.path());
      } else if (entry.is_regular_file(vanished) && may_be_log(entry.path())) {
        found_.files.push_back(entry.path());
      }
    }
  }

  void follow(const fs::path& link) {
    std::error_code leads_nowhere;
    const fs::path target = fs::canonical(link, leads_nowhere);
    const auto overlaps = [&](const fs::path& root) {
      return is_within(target, root) || is_within(root, target);
    };
    if (leads_nowhere || std::ranges::any_of(roots_, overlaps)) return;
    if (fs::is_directory(target, leads_nowhere)) {
      roots_.push_back(target);
      visit(link);
    } else if (fs::is_regular_file(target, leads_nowhere) && may_be_log(link)) {
      found_.files.push_back(link);
    }
  }

  LogSearch found_;
  std::vector<fs::path> roots_;  // canonical
  std::deque<fs::path> links_;
  bool is_below_root_ = false;
};

}  // namespace

LogSearch search_for_logs(const fs::path& folder) { return Walk().run(folder); }

}  // namespace ada
