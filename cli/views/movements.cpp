#include "cli/views/movements.hpp"

#include <fmt/core.h>

#include "cli/views/comparison_view.hpp"
#include "stages/compare/op_changes.hpp"

namespace ada::cli {
namespace {

// About 16 MiB. A dump that would take more gets no comparison.
constexpr std::size_t most_entries = 50'000;
constexpr std::size_t changes_shown = 3;

}  // namespace

std::string Movements::text_for(const RecordingReport& report, std::size_t top) {
  // Its missing records would look like a gain.
  if (report.recording.is_cut) return {};
  const auto key = std::pair(report.input.path.string(), report.recording.rank);
  const auto earlier = latest_.extract(key);
  if (earlier) entries_ -= earlier.mapped().ops.entries().size();
  if (entries_ + report.profile.ops.size() > most_entries) return {};

  Latest& now = latest_[key] = {.number = report.number};
  now.ops.add(report.profile);
  entries_ += now.ops.entries().size();
  if (!earlier || earlier.mapped().number == report.number) return {};
  return fmt::format(
      "\nsince dump {}:\n{}", earlier.mapped().number,
      comparison_text(compare_busy(earlier.mapped().ops, now.ops), std::min(top, changes_shown)));
}

}  // namespace ada::cli
