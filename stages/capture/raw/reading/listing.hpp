#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/model/problems.hpp"
#include "grammars/capture/raw/layouts.hpp"

namespace ada::capture::raw {

// The files that hold one run of records. A record may begin in one and end in the next.
struct Series {
  struct Slice {
    std::filesystem::path path;
    std::uint32_t number;
    std::uint64_t size;
    std::uint64_t offset;  // within the series
    bool follows;          // its first byte comes right after the last byte of the slice before it
  };

  std::string name;  // of its files, without the slice's number
  const Layout* layout;
  std::uint16_t device;  // if its folder is a device's
  std::vector<Slice> slices;

  [[nodiscard]] std::uint64_t size() const { return slices.back().offset + slices.back().size; }

  // CANN writes the ops of static shape into files that it never deletes.
  [[nodiscard]] bool is_unaging() const {
    return slices.front().path.filename().native().starts_with("unaging.");
  }

  // Any thread may call it.
  void read(std::uint64_t offset, std::span<char> bytes) const;
};

// The raw data under a PROF_* folder, or under the folder that torch_npu makes around one.
struct Listing {
  std::filesystem::path top;
  std::filesystem::path host;  // empty if only the CPU was profiled
  std::map<std::uint16_t, std::filesystem::path> devices;
  std::vector<Series> series;                    // in the order of Content
  std::vector<std::filesystem::path> older;      // files of a layout that is not known
  std::vector<std::filesystem::path> more_runs;  // further PROF_* folders, which are not read
  std::set<Content> emptied;                     // of series that are known, and have no byte left
  Problems problems;                             // that the names and sizes of the files show

  static Listing of(const std::filesystem::path& top);

  [[nodiscard]] bool has(Content content) const;

  // Whether the profiler recorded something and did not stop.
  [[nodiscard]] bool is_unfinished() const;

  // Whether it has calls, tasks or ops. An export may delete all of them and keep the folders.
  [[nodiscard]] bool has_records() const;
};

}  // namespace ada::capture::raw
