#include "sinks/output/receipt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/io/staged_file.hpp"
#include "core/model/error.hpp"
#include "core/text/hash.hpp"

namespace ada {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view receipt_ending = ".ada-pa-files";
constexpr std::string_view marker_ending = ".ada-pa";

// A link is none of our reports, whatever it leads to.
fs::file_type type_of_file(const fs::path& path) {
  std::error_code means_absent;
  return fs::symlink_status(path, means_absent).type();
}

bool is_plain_file(const fs::path& path) { return type_of_file(path) == fs::file_type::regular; }

bool has_hash(const fs::path& path, std::uint64_t hash) {
  try {
    return is_plain_file(path) && hash_of_file(path) == hash;
  } catch (const Error&) {
    return false;  // what cannot be read is left alone
  }
}

std::string first_bytes_of(const fs::path& path) {
  std::array<char, 1024> bytes{};
  return {bytes.data(), File::open(path).read(bytes)};
}

// A power cut can leave a file empty, cut or with zeros. If the new report has the rest, nothing is lost.
bool is_part_of(const fs::path& old_file, const fs::path& new_file) {
  std::ifstream old_bytes(old_file, std::ios::binary);
  std::ifstream new_bytes(new_file, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  const auto is_kept = [](char before, char now) { return before == now || before == '\0'; };
  return old_bytes &&
         std::mismatch(Bytes(old_bytes), Bytes(), Bytes(new_bytes), Bytes(), is_kept).first == Bytes();
}

// The Python tool and ada-pa 1.1 wrote no receipts, so their reports are known by how they begin.
bool begins_like(const fs::path& old_file, const NewReport& report) {
  constexpr std::size_t header_size = 16;
  const std::string before = first_bytes_of(old_file);
  const std::string now = first_bytes_of(report.draft);
  if (now.starts_with("<!DOCTYPE"))
    return before.find("default-src 'none'; script-src 'unsafe-inline'") != std::string::npos;
  if (report.named_by == NamedBy::user || report.name.ends_with(".csv"))
    return before.starts_with(now.substr(0, header_size));
  if (report.name.ends_with(".json")) return before.starts_with('{') || before.starts_with('[');
  return before.starts_with(now.substr(0, 1));
}

// Version 1.1 kept the hash of each report with a vendor's name in a marker file beside it.
fs::path marker_of(const fs::path& report) {
  return report.parent_path() / fmt::format(".{}{}", report.filename().string(), marker_ending);
}

bool matches_marker(const fs::path& report) {
  if (!is_plain_file(marker_of(report)) || !is_plain_file(report)) return false;
  std::ifstream bytes(report, std::ios::binary);
  std::uint64_t hash = 0;
  for (std::string page(64 << 10, '\0'); bytes;) {
    bytes.read(page.data(), std::ssize(page));
    hash = XXH3_64bits_withSeed(page.data(), static_cast<std::size_t>(bytes.gcount()), hash);
  }
  return first_bytes_of(marker_of(report)).find(fmt::format("{:016x}", hash)) != std::string::npos;
}

// The other reports that have markers have a device's number in their names.
std::vector<std::string> marked_device_tables(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code none_then;
  for (const fs::directory_entry& file : fs::directory_iterator(folder / ".", none_then)) {
    if (file.path().extension() != marker_ending) continue;
    const std::string name = file.path().stem().string().substr(1);
    if (name.find_first_of("0123456789") == std::string::npos && matches_marker(folder / name))
      names.push_back(name);
  }
  return names;
}

void remove_file(const fs::path& path) {
  std::error_code failure;
  fs::remove(path, failure);
  if (failure) throw file_error("remove", path, failure.value());
}

}  // namespace

Receipt::Receipt(fs::path folder, const std::string& group, ReportOrigin origin)
    : folder_(std::move(folder)), origin_(std::move(origin)) {
  constexpr std::size_t longest_group = 240;  // leaves room for the additions within NAME_MAX
  path_ = folder_ /
          fmt::format("{}{}{}", group.empty() ? "" : ".", group.substr(0, longest_group), receipt_ending);
}

// A file's name may hold any other byte, so NUL ends an entry.
std::string Receipt::Entry::text(const std::string& name) const {
  return fmt::format("{} {} {} {} {} {}{}", hash, input, version, series, dump, name, '\0');
}

// The last entry for a name counts. A damaged entry is skipped: its report then has no receipt.
Receipt::Entries Receipt::read() const {
  Entries entries;
  if (!is_plain_file(path_)) return entries;
  std::ifstream file(path_, std::ios::binary);
  for (std::string text; std::getline(file, text, '\0') && !file.eof();) {
    std::istringstream fields(text);
    Entry entry;
    std::string name;
    fields >> entry.hash >> entry.input >> entry.version >> entry.series >> entry.dump;
    if (!std::getline(fields.ignore(), name, '\0')) continue;
    const fs::path path(name);
    if (path.is_relative() && std::ranges::count(path, fs::path("..")) == 0) entries[name] = entry;
  }
  return entries;
}

void Receipt::load() {
  if (std::exchange(is_loaded_, true)) return;
  earlier_ = read();
  if (earlier_.empty() && path_.filename() == receipt_ending) {
    for (const std::string& name : marked_device_tables(folder_))
      earlier_[name].hash = hash_of_file(folder_ / name);
  }
  needs_rewrite_ = earlier_.empty();
  for (const auto& [name, entry] : earlier_) {
    if (is_outdated(entry)) outdated_inputs_[entry.series].insert(entry.input);
  }
}

bool Receipt::lists(const std::string& name) const {
  const Entries entries = read();
  const auto entry = entries.find(name);
  return entry == entries.end() ? matches_marker(folder_ / name)
                                : has_hash(folder_ / name, entry->second.hash);
}

void Receipt::check(const NewReport& report) {
  load();
  const fs::path path = folder_ / report.name;
  const fs::file_type type = type_of_file(path);
  if (type == fs::file_type::not_found || type == fs::file_type::none) return;
  const auto entry = earlier_.find(report.name);
  const bool is_listed = entry != earlier_.end();
  if (type == fs::file_type::regular) {
    if (is_listed && has_hash(path, entry->second.hash)) return;
    // A vendor's file can have the very bytes of our report.
    const bool may_be_ours = is_listed || report.named_by != NamedBy::vendor;
    if (may_be_ours && ((!is_listed && begins_like(path, report)) || is_part_of(path, report.draft))) return;
    // This run or another may have written or removed it since the receipt was loaded.
    if (lists(report.name) || !is_plain_file(path)) return;
  }
  throw Error(
      fmt::format("will not overwrite {}: {}", path.string(),
                  is_listed ? "it was changed after ada-pa wrote it" : "ada-pa has no record of writing it"),
      "Move or delete that file, or choose another place with -o.");
}

bool Receipt::is_outdated(const Entry& entry) const {
  return (origin_.version == 0 || entry.version != origin_.version) &&
         origin_.only_dump.value_or(entry.dump) == entry.dump;
}

void Receipt::remove_reports_of(std::uint64_t input) {
  if (!replaced_inputs_.insert(input).second) return;
  const auto is_removed = [&](const Entries::value_type& item) {
    const auto& [name, entry] = item;
    if (entry.input != input || !is_outdated(entry)) return false;
    const fs::path path = folder_ / name;
    if (!is_plain_file(path)) return true;
    std::error_code means_no;
    const auto is_this_file = [&](const fs::path& file) { return fs::equivalent(file, path, means_no); };
    if (std::ranges::any_of(origin_.files, is_this_file)) return false;
    if (!has_hash(path, entry.hash)) {
      warnings_.push_back(
          fmt::format("{} is from an earlier run. It was edited, so it is kept", path.string()));
      return false;
    }
    remove_file(path);
    if (is_plain_file(marker_of(path))) remove_file(marker_of(path));
    return true;
  };
  if (std::erase_if(earlier_, is_removed) > 0) needs_rewrite_ = true;
}

void Receipt::add(std::span<const NewReport> reports, std::uint64_t series, std::int64_t dump) {
  load();
  // A pipe has no path, so its first report tells it from other pipes.
  if (origin_.input == 0 && !reports.empty())
    origin_.input = hash_of(reports.front().name) ^ reports.front().hash;
  std::string new_entries;
  for (const NewReport& report : reports) {
    const Entry entry{report.hash, origin_.input, origin_.version, series, dump};
    const auto old = earlier_.find(report.name);
    if (old != earlier_.end() && old->second == entry && !is_outdated(entry)) continue;
    new_entries += entry.text(report.name);
    const fs::path path = folder_ / report.name;
    if (report.named_by == NamedBy::vendor && is_plain_file(marker_of(path))) remove_file(marker_of(path));
    if (old == earlier_.end()) continue;
    // If this run is killed before the rename, the old file must not look like an edited new one.
    if (old->second.hash != report.hash) remove_file(path);
    earlier_.erase(old);
    needs_rewrite_ = true;
  }
  // This input takes the place of any other in its series.
  remove_reports_of(origin_.input);
  for (const std::uint64_t input : outdated_inputs_[series]) remove_reports_of(input);
  save(new_entries);
}

void Receipt::remove_outdated() {
  load();
  for (const auto& [series, inputs] : outdated_inputs_) {
    for (const std::uint64_t input : inputs) {
      if (origin_.input == 0 || input == origin_.input) remove_reports_of(input);
    }
  }
  save({});
}

// A log may have any number of dumps, so only the first one rewrites the receipt.
void Receipt::save(const std::string& new_entries) {
  if (std::exchange(is_saved_, true) || !needs_rewrite_) {
    if (!new_entries.empty()) File::open_to_append(path_).write(new_entries);
    return;
  }
  std::string entries;
  for (const auto& [name, entry] : earlier_) entries += entry.text(name);
  entries += new_entries;
  if (!entries.empty()) {
    write_whole_file(path_, entries);
  } else if (is_plain_file(path_)) {
    remove_file(path_);
  }
}

}  // namespace ada
