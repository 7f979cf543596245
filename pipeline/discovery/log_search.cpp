#include "pipeline/discovery/log_search.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "core/model/limits.hpp"
#include "pipeline/discovery/folder_walk.hpp"
#include "pipeline/discovery/foreign_files.hpp"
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
      {".csv", ".json", ".html", ".pftrace", ".sqlite",  // all that we write
       ".bin", ".ckpt", ".db", ".db-journal", ".db-shm", ".db-wal", ".mindrecord", ".npy", ".om", ".onnx",
       ".pt", ".pth", ".safetensors", ".so"});
  const fs::path name = uncompressed_name(file);
  const std::string& text = name.native();
  const bool is_temp_file_of_sed = text.size() == 9 && text.starts_with("sed") && !name.has_extension();
  return !is_temp_file_of_sed && text.find(".slice_") == std::string::npos &&
         std::ranges::find(other_kinds, boost::to_lower_copy(name.extension().native())) == other_kinds.end();
}

}  // namespace

LogSearch search_for_logs(const fs::path& root) {
  LogSearch found;
  if (is_capture(root)) return found;
  std::vector<fs::path> links;
  std::error_code vanished;
  Walk walk = walk_folders(root, [&](FolderListing& folder) {
    std::erase_if(folder.subfolders, is_capture);
    if (is_operator_profile(folder.depth == 0 ? fs::canonical(folder.path, vanished) : folder.path)) {
      if (found.operator_profile.empty()) found.operator_profile = folder.path;
      folder.subfolders.clear();
      return;
    }
    for (const fs::path& file : folder.files) {
      const fs::file_status status =
          may_be_log(file) ? fs::symlink_status(file, vanished) : fs::file_status();
      if (fs::is_symlink(status)) links.push_back(file);
      if (fs::is_regular_file(status)) found.files.push_back(file);
    }
    limits::batch_inputs.check(found.files.size());
  });
  for (const fs::path& link : links) {
    if (fs::is_regular_file(link, vanished) &&
        !walk.visited.contains(fs::canonical(link, vanished).parent_path()))
      found.files.push_back(link);
  }
  std::ranges::sort(found.files, {}, &fs::path::native);
  found.failures = std::move(walk.failures);
  return found;
}

}  // namespace ada
