#include "sinks/output/report_files.hpp"

#include <fmt/core.h>

namespace ada {

std::string ReportFiles::name(std::string_view kind, std::string_view extension) const {
  return fmt::format("{}_{}_{}{}", stem_, kind, dump_number_, extension);
}

StagedFile& ReportFiles::open(const std::string& name) {
  const std::filesystem::path path = folder_ / name;
  make_folder(path.parent_path());
  names_.push_back(name);
  return files_.emplace_back(path);
}

void ReportFiles::commit() {
  for (; !files_.empty(); files_.pop_front()) files_.front().commit();
}

}  // namespace ada
