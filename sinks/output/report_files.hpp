#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/staged_file.hpp"
#include "sinks/output/receipt.hpp"

namespace ada {

// Where reports on the captures in `folder` go without -o.
inline std::filesystem::path own_folder_in(const std::filesystem::path& folder) { return folder / "ada-pa"; }

// Reports that belong together, such as those of one recording. None gets its final name until all are
// written.
class ReportFiles {
 public:
  struct Naming {
    std::string_view format;
    std::string stem;
    std::optional<int> rank;  // from a label in the log
    std::int64_t dump = 0;
    Receipt* device_tables = nullptr;  // lists the reports with a vendor's name, if those have no stem
    bool is_in_own_folder = false;     // where no vendor writes
  };

  explicit ReportFiles(Receipt& receipt) : receipt_(receipt) {}
  ReportFiles(Receipt& receipt, Naming naming) : receipt_(receipt), naming_(std::move(naming)) {}

  // <stem>_<kind>_<dump><extension>, with _rank<R> after the stem if there is a rank.
  [[nodiscard]] std::string name(std::string_view kind, std::string_view extension) const;

  // `name` is relative to the folder, and may have a subfolder.
  StagedFile& open(const std::string& name, NamedBy named_by = NamedBy::ada_pa);
  // For a report that has the name of a vendor's file.
  StagedFile& open_vendor_named(const std::string& name) { return open(name, NamedBy::vendor); }
  // Throws, and changes nothing, if a file is in the way that is not ours to replace.
  void commit();

  [[nodiscard]] const std::filesystem::path& folder() const { return receipt_.folder(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  Receipt& receipt_;
  Naming naming_;
  std::deque<StagedFile> files_;
  std::vector<std::string> names_;
  std::vector<NamedBy> named_by_;
};

// One report whose path the user chose.
class NamedReport {
 public:
  explicit NamedReport(const std::filesystem::path& path)
      : receipt_(path.parent_path(), path.filename()), file_(files_.open(path.filename(), NamedBy::user)) {}

  StagedFile& file() { return file_; }
  void commit() { files_.commit(); }

 private:
  Receipt receipt_;
  ReportFiles files_{receipt_};
  StagedFile& file_;
};

}  // namespace ada
