#include "stages/capture/raw/reading/listing.hpp"

#include <algorithm>
#include <string>

#include "core/io/file.hpp"
#include "core/model/error.hpp"
#include "grammars/capture/kernel_names.hpp"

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

void add_series_in(const fs::path& path, Folder folder, std::uint16_t device, Listing& listing) {
  std::map<std::string, Series> found;
  for (const fs::path& file : sorted_entries(path)) {
    const std::string name = file.filename();
    if (is_of_older_layout(name)) listing.older.push_back(file);
    const std::optional<SliceName> slice = parse_slice_name(folder, name);
    std::error_code is_no_file;
    const std::uint64_t size = slice ? fs::file_size(file, is_no_file) : 0;
    if (!slice || is_no_file) continue;
    found.try_emplace(std::string(slice->series), Series{slice->layout, device})
        .first->second.slices.push_back({file, slice->number, size, 0});
  }
  for (auto& [name, series] : found) {
    std::ranges::stable_sort(series.slices, {}, &Series::Slice::number);
    for (std::uint64_t offset = 0; Series::Slice & slice : series.slices) {
      slice.offset = offset;
      offset += slice.size;
    }
    if (series.size() > 0) listing.series.push_back(std::move(series));
  }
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

bool Listing::has_records() const {
  return !older.empty() || has(Content::calls) || has(Content::logs) || has(Content::torch_ops);
}

}  // namespace ada::capture::raw
