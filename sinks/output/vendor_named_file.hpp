#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sinks/output/report_files.hpp"

namespace ada {

// A report that bears the name of a vendor's file, and must never replace one. As the two may have the same
// form, a hidden marker file beside ours holds its hash.
class VendorNamedFile {
 public:
  // `own_folder` is the input's default output, which needs no marker files.
  // Throws if another's file is in the way.
  VendorNamedFile(ReportFiles& files, const std::string& name, const std::filesystem::path& own_folder);

  void write(std::string_view bytes);
  // After the last write.
  void finish();

 private:
  std::filesystem::path path_;
  bool needs_marker_file_;
  std::string old_hash_;
  StagedFile* file_;
  std::string unwritten_;
  std::uint64_t hash_ = 0;
};

// Where reports on the captures in `folder` go without -o.
inline std::filesystem::path own_folder_in(const std::filesystem::path& folder) { return folder / "ada-pa"; }

// Whether a VendorNamedFile wrote this. Never throws for a file that cannot be read.
bool is_own_output(const std::filesystem::path& path);

}  // namespace ada
