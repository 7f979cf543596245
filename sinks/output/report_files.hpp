#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "core/io/staged_file.hpp"

namespace ada {

// The files of one dump's reports. None gets its final name until all are written.
class ReportFiles {
 public:
  // `stem` includes the rank.
  ReportFiles(std::filesystem::path folder, std::string stem, std::int64_t dump_number)
      : folder_(std::move(folder)), stem_(std::move(stem)), dump_number_(dump_number) {}

  // <stem>_<kind>_<number><extension>
  [[nodiscard]] std::string name(std::string_view kind, std::string_view extension) const;

  // `name` is relative to the folder, and may have a subfolder.
  StagedFile& open(const std::string& name);
  void commit();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::filesystem::path folder_;
  std::string stem_;
  std::int64_t dump_number_;
  std::deque<StagedFile> files_;
  std::vector<std::string> names_;
};

}  // namespace ada
