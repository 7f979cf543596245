#include "pipeline/batch/report_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/io/file.hpp"
#include "core/text/hash.hpp"
#include "core/text/text.hpp"
#include "pipeline/graph/read_dumps.hpp"

namespace ada {

std::optional<batch::DumpFacts::Report> describe_report(const std::filesystem::path& folder,
                                                        const std::string& name) {
  constexpr std::uintmax_t sample_size = 4096;
  constexpr std::uintmax_t most_samples = 8;
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(folder / name, failure);
  if (failure) return std::nullopt;
  std::string bytes(std::min(size, sample_size * most_samples), '\0');
  const std::span<std::byte> samples = std::as_writable_bytes(std::span(bytes));
  try {
    const File file = File::open(folder / name);
    if (size == samples.size()) file.read_at(0, samples);
    for (std::uintmax_t i = 0; size > samples.size() && i < most_samples; ++i) {
      file.read_at((size - sample_size) * i / (most_samples - 1),
                   samples.subspan(i * sample_size, sample_size));
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return {{name, static_cast<std::int64_t>(size), hash_of(bytes)}};
}

void StaleReports::note(const DumpReport& report) {
  if (Last& last = by_rank_[report.dump.rank]; report.number > last.number)
    last = {report.number, report.files};
}

std::optional<std::string> StaleReports::warning(const Input& input,
                                                 const std::filesystem::path& folder) const {
  std::int64_t dumps = 0;
  std::string example;
  // Counts on from `number`, while a dump has a report like one of `files`, which are those of dump `known`.
  const auto look_from = [&](std::int64_t number, const std::vector<std::string>& files, std::int64_t known) {
    const std::string ending = fmt::format("_{}.", known);
    const auto is_there = [&](std::string name) {
      const std::size_t place = name.rfind(ending);
      if (place == std::string::npos) return false;
      name.replace(place, ending.size(), fmt::format("_{}.", number));
      if (std::error_code means_no; !std::filesystem::exists(folder / name, means_no)) return false;
      if (example.empty()) example = folder / name;
      return true;
    };
    for (; std::ranges::any_of(files, is_there); ++number) ++dumps;
  };
  for (const auto& [rank, last] : by_rank_) look_from(last.number + 1, last.files, last.number);
  if (by_rank_.empty()) look_from(0, {input.stem + "_summary_0.csv"}, 0);

  // A rank that has gone is sought beside those that remain, since listing the folder for each input is slow.
  const auto has_gone = [&](std::int64_t rank) {
    if (!std::in_range<int>(rank) || by_rank_.contains(static_cast<int>(rank))) return false;
    const std::int64_t before = dumps;
    look_from(0, {fmt::format("{}_rank{}_summary_0.csv", input.stem, rank)}, 0);
    return dumps > before;
  };
  bool is_lowest = true;
  for (const auto& [rank, last] : by_rank_) {
    if (!rank) continue;
    for (std::int64_t below = *rank; is_lowest && has_gone(below - 1);) --below;
    for (std::int64_t above = *rank; has_gone(above + 1);) ++above;
    is_lowest = false;
  }
  if (dumps == 0) return std::nullopt;
  return fmt::format("{} has fewer dumps than before: the reports of {} are stale, such as {}",
                     display_name(input), counted(dumps, "dump"), example);
}

}  // namespace ada
