#include "sinks/output/report_files.hpp"

#include <fmt/core.h>

#include "core/text/hash.hpp"

namespace ada {

std::string ReportFiles::name(std::string_view kind, std::string_view extension) const {
  const std::string rank = naming_.rank ? fmt::format("_rank{}", *naming_.rank) : "";
  return fmt::format("{}{}_{}_{}{}", naming_.stem, rank, kind, naming_.dump, extension);
}

StagedFile& ReportFiles::open(const std::string& name, NamedBy named_by) {
  const std::filesystem::path path = folder() / name;
  make_folder(path.parent_path());
  names_.push_back(name);
  named_by_.push_back(named_by);
  return files_.emplace_back(path);
}

void ReportFiles::commit() {
  std::vector<NewReport> reports;
  std::vector<NewReport> tables;
  for (std::size_t i = 0; i < files_.size(); ++i) {
    NewReport report{names_[i], files_[i].draft(), files_[i].hash(), named_by_[i]};
    const bool is_table = report.named_by == NamedBy::vendor && naming_.device_tables != nullptr;
    if (report.named_by == NamedBy::vendor && naming_.is_in_own_folder) report.named_by = NamedBy::ada_pa;
    (is_table ? *naming_.device_tables : receipt_).check(report);
    (is_table ? tables : reports).push_back(std::move(report));
  }
  const std::uint64_t series = hash_of(fmt::format("{} {}", naming_.format, naming_.rank.value_or(-1)));
  receipt_.add(reports, series, naming_.dump);
  if (naming_.device_tables != nullptr) naming_.device_tables->add(tables, 0, naming_.dump);
  for (; !files_.empty(); files_.pop_front()) files_.front().commit();
}

}  // namespace ada
