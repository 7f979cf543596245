#include "stages/capture/raw/reading/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "core/io/file.hpp"
#include "core/model/error.hpp"
#include "grammars/capture/kernel_names.hpp"
#include "stages/capture/raw/reading/problems.hpp"

namespace ada::capture::raw {
namespace {

namespace fs = std::filesystem;

// A folder that is not there is empty.
std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    entries.push_back(entry->path());
  if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
    throw file_error("list", folder, error.value());
  std::ranges::sort(entries);
  return entries;
}

// A slice, as its own file and the files beside it show it.
struct ListedSlice {
  fs::path path;
  std::optional<std::uint64_t> size;
  std::optional<std::uint64_t> stated_size;
  fs::path compressed;
};

// A .done file begins with the line "filesize:<bytes>".
std::optional<std::uint64_t> size_stated_in(const fs::path& done) {
  constexpr std::string_view key = "filesize:";
  std::string text(64, '\0');
  text.resize(File::open(done).read(text));
  if (!text.starts_with(key)) return std::nullopt;
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.data() + key.size(), text.data() + text.size(), size);
  return error == std::errc() && *end == '\n' ? std::optional(size) : std::nullopt;
}

void check_size(const ListedSlice& slice, Content content, Problems& problems) {
  const auto add = [&](const ProblemKind& kind, const fs::path& file, const std::string& what) {
    problems.add(file_problem(kind, 1, content, file.filename().native(), what));
  };
  if (slice.stated_size == slice.size.value_or(0)) return;
  if (!slice.size && !slice.compressed.empty()) {
    add(missing_files, slice.compressed, "must be unpacked");
  } else if (slice.size.value_or(0) == 0) {  // the profiler makes a file only when it has a record for it
    add(missing_files, slice.path,
        fmt::format("is {}{}", slice.size ? "empty" : "missing",
                    slice.stated_size ? fmt::format(", and had {} bytes", *slice.stated_size) : ""));
  } else if (slice.stated_size) {
    add(wrong_file_size, slice.path,
        fmt::format("has {} of {} bytes", slice.size.value_or(0), *slice.stated_size));
  }
}

void add_series(Series series, const std::map<std::uint32_t, ListedSlice>& slices, Listing& listing) {
  const Content content = series.layout->content;
  const std::int64_t all = std::int64_t{slices.rbegin()->first} + 1;
  const std::int64_t lost = all - std::ssize(slices);
  listing.problems.add(
      file_problem(lost_slices, lost, content, series.name, fmt::format("lacks {} of {} slices", lost, all)));
  std::optional<std::uint32_t> next_number;  // that would follow without a gap
  for (const auto& [number, slice] : slices) {
    check_size(slice, content, listing.problems);
    const std::uint64_t size = slice.size.value_or(0);
    if (size == 0) continue;
    series.slices.push_back(
        {slice.path, number, size, series.slices.empty() ? 0 : series.size(), number == next_number});
    next_number = slice.stated_size.value_or(size) == size ? std::optional(number + 1) : std::nullopt;
  }
  if (series.slices.empty()) {
    listing.emptied.insert(content);
  } else {
    listing.series.push_back(std::move(series));
  }
}

void add_series_in(const fs::path& path, Folder folder, std::uint16_t device, Listing& listing) {
  std::map<std::pair<std::string, const Layout*>, std::map<std::uint32_t, ListedSlice>> found;
  for (const fs::path& file : sorted_entries(path)) {
    if (is_of_older_layout(file.filename().native())) listing.older.push_back(file);
    const fs::path ending = file.extension();
    const bool is_compressed = ending == ".gz" || ending == ".zst" || ending == ".xz" || ending == ".bz2";
    const bool is_beside = is_compressed || ending == ".done" || ending == ".complete";
    const std::string name = is_beside ? file.stem() : file.filename();
    const std::optional<SliceName> parsed = parse_slice_name(folder, name);
    if (!parsed) continue;
    ListedSlice& slice = found[{std::string(parsed->series), parsed->layout}][parsed->number];
    slice.path = path / name;
    std::error_code is_no_file;
    const std::uint64_t size = fs::file_size(file, is_no_file);
    if (is_no_file) continue;
    if (!is_beside) slice.size = size;
    if (is_compressed) slice.compressed = file;
    if (ending == ".done") slice.stated_size = size_stated_in(file);
  }
  for (const auto& [series, slices] : found)
    add_series({series.first, series.second, device}, slices, listing);
}

void add_run(const fs::path& run, Listing& listing) {
  if (std::error_code means_no; fs::is_directory(run / "host", means_no)) listing.host = run / "host";
  add_series_in(run / "host/data", Folder::host, 0, listing);
  for (const fs::path& folder : sorted_entries(run)) {
    const std::optional<int> number = number_between("device_", folder.filename().native());
    if (!number || *number > 0xFFFF) continue;
    const auto device = static_cast<std::uint16_t>(*number);
    if (listing.devices.emplace(device, folder).second)
      add_series_in(folder / "data", Folder::device, device, listing);
  }
}

}  // namespace

void Series::read(std::uint64_t offset, std::span<char> bytes) const {
  for (auto slice = std::ranges::upper_bound(slices, offset, {}, &Slice::offset) - 1; !bytes.empty();
       ++slice) {
    const std::size_t length = std::min<std::uint64_t>(bytes.size(), slice->offset + slice->size - offset);
    File::open(slice->path).read_at(offset - slice->offset, std::as_writable_bytes(bytes.first(length)));
    bytes = bytes.subspan(length);
    offset += length;
  }
}

Listing Listing::of(const fs::path& top) {
  Listing listing{.top = top};
  add_run(top, listing);
  for (const fs::path& folder : sorted_entries(top)) {
    if (!folder.filename().native().starts_with("PROF_")) continue;
    if (listing.host.empty() && listing.devices.empty()) {
      add_run(folder, listing);
    } else {
      listing.more_runs.push_back(folder);
    }
  }
  add_series_in(top / "FRAMEWORK", Folder::framework, 0, listing);
  std::ranges::stable_sort(listing.series, {}, [](const Series& one) { return one.layout->content; });
  return listing;
}

bool Listing::has(Content content) const {
  return std::ranges::any_of(series, [&](const Series& one) { return one.layout->content == content; });
}

bool Listing::is_unfinished() const {
  std::error_code means_no;
  return !host.empty() && has_records() && !fs::exists(host / "end_info", means_no);
}

bool Listing::has_records() const {
  return !older.empty() || has(Content::calls) || has(Content::logs) || has(Content::torch_ops);
}

}  // namespace ada::capture::raw
