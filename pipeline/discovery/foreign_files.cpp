#include "pipeline/discovery/foreign_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pipeline/discovery/paths.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

struct Packer {
  std::string_view magic;
  std::string_view name;
  std::string_view command;  // that unpacks it
  bool is_archiver = false;
  std::size_t offset = 0;  // of the magic
};

bool mentions(std::string_view head, std::string_view text) {
  return head.find(text) != std::string_view::npos;
}

std::optional<ContentError> packed_content(std::string_view head) {
  static constexpr auto packers = std::to_array<Packer>({{"PK\x03\x04", "zip", "unzip", true},
                                                         {{"ustar\0", 6}, "tar", "tar -xf", true, 257},
                                                         {{"ustar  \0", 8}, "tar", "tar -xf", true, 257},
                                                         {"7z\xBC\xAF\x27\x1C", "7z", "7z x", true},
                                                         {"Rar!\x1A\x07", "RAR", "unrar x", true},
                                                         {"\xFD\x37zXZ", "xz", "xz -d"},
                                                         {"1AY&SY", "bzip2", "bzip2 -d", false, 4},
                                                         {"\x04\x22\x4D\x18", "lz4", "lz4 -d"},
                                                         {"LZIP\x01", "lzip", "lzip -d"},
                                                         {"\x89LZO", "lzop", "lzop -d"},
                                                         {{"\x5D\0\0", 3}, "lzma", "xz -d"},
                                                         {"\x1F\x9D", "compress", "gzip -d"}});
  for (const auto& [magic, name, command, is_archiver, offset] : packers) {
    if (head.size() <= offset || !head.substr(offset).starts_with(magic)) continue;
    if (is_archiver) {
      return ContentError(
          fmt::format("it is a {} archive, which ada-pa does not unpack", name),
          fmt::format("Unpack it ({} FILE), then run ada-pa on the unpacked folder.", command));
    }
    return ContentError(
        fmt::format("it is compressed with {}, and ada-pa reads only gzip and zstd", name),
        fmt::format("Decompress it ({} FILE, or tar -xf FILE for a whole folder), and run again.", command));
  }
  return std::nullopt;
}

std::optional<ContentError> pickled_content(std::string_view head) {
  const bool is_pickle = head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
  if (is_pickle && (mentions(head, "segments") || mentions(head, "device_traces"))) {
    return ContentError("it is a PyTorch memory snapshot (a pickle), which has no kernels or times",
                        "Open it at pytorch.org/memory_viz. For the memory peak from ada-pa, profile with "
                        "profile_memory=True, and name the *_ascend_pt folder.");
  }
  if (!is_pickle && !(head.starts_with("PK") && mentions(head, "/data.pkl"))) return std::nullopt;
  return ContentError("it is a Python pickle, such as a checkpoint, and not a profile",
                      "Name the folder that the profiler wrote: *_ascend_pt, *_ascend_ms or PROF_*.");
}

}  // namespace

std::optional<ContentError> foreign_content(std::string_view head) {
  if (head.starts_with("\x37\x7F\x06\x82") || head.starts_with("\x37\x7F\x06\x83") ||
      head.starts_with("\xD9\xD5\x05\xF9")) {
    return ContentError("it is the journal of an SQLite database",
                        "Name the .db file beside it. ada-pa then reads the journal too.");
  }
  if (head.starts_with("PK") && (mentions(head, "[Content_Types].xml") || mentions(head, "xl/worksheets")))
    return ContentError("it is a spreadsheet or another office document", "Save its table as CSV.");
  if (auto pickled = pickled_content(head)) return pickled;
  return packed_content(head);
}

std::optional<ContentError> foreign_input(const fs::path& path) {
  if (auto content = foreign_content(beginning_of(path))) return content;
  std::error_code gives_empty;
  const fs::path whole = fs::canonical(path, gives_empty);
  if (std::ranges::none_of(whole, is_operator_profile)) return std::nullopt;
  return ContentError(
      "it comes from msprof op, which profiles the inside of single kernels and not a program's run",
      "Open its visualize_data.bin in MindStudio Insight. For ada-pa, profile the whole program: msprof "
      "--output=DIR PROGRAM.");
}

bool is_operator_profile(const fs::path& folder) { return folder.filename().native().starts_with("OPPROF_"); }

}  // namespace ada
