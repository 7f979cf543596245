#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ada::capture {

// What a file of a capture holds. They are read in this order.
enum class FileKind : std::uint8_t { kernel_table, json_timeline, database, memory_table };

struct FoundCapture {
  // Its first file. For one that has nothing to read, the vendor's totals or, if it was never exported,
  // its folder.
  std::filesystem::path path;
  std::vector<std::filesystem::path> files;
  std::filesystem::path home;  // the folder that gets the subfolder for reports
  std::vector<std::string> warnings;
  std::vector<std::filesystem::path> packed;  // files that it needs, and that cannot be read as they are
  std::filesystem::path title;  // `home` as people call it, if it was found there and no other was
};

// The captures that a file is a part of, or that a folder holds.
std::vector<FoundCapture> find_captures(const std::filesystem::path& path);

// By its name or its first bytes. Nothing for a file that is no capture's.
std::optional<FileKind> kind_of_file(const std::filesystem::path& path);

}  // namespace ada::capture
