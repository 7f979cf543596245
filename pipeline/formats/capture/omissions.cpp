#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "grammars/capture/kernel_names.hpp"
#include "pipeline/discovery/foreign_files.hpp"
#include "pipeline/formats/capture/export_files.hpp"
#include "pipeline/sources/compressed_names.hpp"

namespace ada::capture {
namespace {

constexpr ProblemKind missing_slice{
    "missing_slice", "some slices of the export are missing, so the figures are too small", Loss::both};
constexpr ProblemKind packed_file{
    "packed_file",
    "a file of the capture is skipped, because it is packed with neither gzip nor zstd. Unpack it."};

constexpr std::int64_t rows_in_a_full_slice = 1'000'000;

// msprof numbers slices from 0, and makes none unless it needs two.
void count_missing_slices(std::string_view stem, const std::set<int>& present, bool has_more,
                          Recording& recording) {
  constexpr std::size_t most_named = 8;
  if (present.empty()) return;
  const int last = std::max(1, *present.rbegin() + (has_more ? 1 : 0));
  std::vector<int> named;
  for (int slice = 0; slice <= last && named.size() < most_named; ++slice) {
    if (!present.contains(slice)) named.push_back(slice);
  }
  if (named.empty()) return;
  const std::int64_t count = last + 1 - std::ssize(present);
  recording.problems.add(missing_slice, 0, count);
  recording.is_cut = true;
  recording.warnings.push_back(fmt::format("{} lacks {} {}{}", stem, count == 1 ? "slice" : "slices",
                                           fmt::join(named, ", "),
                                           count > std::ssize(named) ? " and more" : ""));
}

void check_table_slices(const Input& input, std::span<const ProfileFile> read, Recording& recording) {
  std::set<int> present;
  std::int64_t files = 0;
  bool is_sliced = false;
  for (const ProfileFile& file : read) {
    const std::optional<TableName> name = parse_table_name(uncompressed_name(file.path).native());
    if (!name || !name->is_summary) continue;
    present.insert(name->slice.value_or(0));  // one exporter gives the first slice no number
    is_sliced = is_sliced || name->slice;
    ++files;
  }
  const bool are_all_full = files > 0 && recording.records == files * rows_in_a_full_slice;
  if (!is_sliced && !are_all_full) return;
  if (input.is_found) {
    count_missing_slices("op_summary", present, are_all_full, recording);
  } else {
    recording.warnings.emplace_back("this is one slice of a table; name its folder to read them all");
  }
}

void check_timeline_slices(std::span<const ProfileFile> read, Recording& recording) {
  std::set<int> present;
  for (const ProfileFile& file : read) {
    if (const std::optional<int> slice = timeline_slice(uncompressed_name(file.path).native()))
      present.insert(*slice);
  }
  count_missing_slices("the timeline", present, false, recording);
}

}  // namespace

void count_omissions(const Input& input, std::span<const ProfileFile> read, bool skips_timeline,
                     Recording& recording) {
  check_table_slices(input, read, recording);
  check_timeline_slices(read, recording);
  for (const std::filesystem::path& file : input.companions) {
    if (!is_packed(file) || (skips_timeline && !parse_table_name(unpacked_name(file).native()))) continue;
    const std::optional<ContentError> why = foreign_input(file);
    recording.problems.add(packed_file, 0);
    recording.warnings.push_back(fmt::format("{} is left out: {}", file.filename().string(),
                                             why ? why->what() : "ada-pa reads only .gz and .zst"));
  }
}

}  // namespace ada::capture
