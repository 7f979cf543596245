#include "stages/advice/evidence.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include "core/text/text.hpp"
#include "stages/structure/families.hpp"

namespace ada {

Recommendations pytorch_recommendations() {
  return {.reading_back = "Read values back less often",
          .blocking_copy = "Copy less often, or with non_blocking=True",
          .bare_sync = "Remove the synchronize() call, unless the host needs a result there",
          .data_loader = "Raise the DataLoader's num_workers",
          .python_tracing = "Profile once without with_stack and with_modules to see how much is real."};
}

std::string TextUnit::time(Nanos over_window) const {
  return duration_text(factor == 1 ? over_window : std::llround(static_cast<double>(over_window) * factor));
}

std::string TextUnit::count(std::int64_t over_window, std::string_view noun) const {
  return counted(std::max<std::int64_t>(1, std::llround(static_cast<double>(over_window) * count_factor)),
                 noun);
}

double DeviceEvidence::weight_of(Nanos time) const {
  const Nanos left_out =
      ledger.time_of([](const LedgerEntry& entry) { return category::is_left_out(entry.category); });
  return fraction(time, breakdown.whole.total() - left_out);
}

TextUnit DeviceEvidence::unit_of(const Claim& claim) const {
  if (breakdown.kinds.empty() || breakdown.devices.size() > 1) return {};
  const IterationSummary* kind = breakdown.summary_of(claim.main_kind());
  const auto is_left_out = [](const LedgerEntry* entry) { return category::is_left_out(entry->category); };
  if (kind == nullptr || claim.time == 0 || std::ranges::any_of(claim.entries, is_left_out))
    return {1, " in all"};
  const auto own = static_cast<std::size_t>(kind->kind);
  const auto iterations = static_cast<double>(kind->count);
  return {fraction(claim.by_kind[own], claim.time) / iterations,
          fmt::format(" per {}", breakdown.noun_for(kind->kind)),
          fraction(claim.count_by_kind[own], claim.count) / iterations};
}

Claim DeviceEvidence::unclaimed(std::string_view category) const {
  return ledger.unclaimed([category](const LedgerEntry& entry) { return entry.category == category; });
}

Claim DeviceEvidence::unclaimed(TimePart part) const {
  return ledger.unclaimed([part](const LedgerEntry& entry) { return entry.part == part; });
}

std::string_view DeviceEvidence::only_totals_text() const {
  return index.has_tasks()
             ? "Run with more reporters than op-statistic to see the details."
             : "This rank has only the profiler's totals. Its kernel table would show the details.";
}

bool DeviceEvidence::is_training() const {
  if (std::ranges::any_of(work->device_time, [](const OwnedTime& time) {
        return time.pass == "backward" || time.pass == "optimizer";
      }))
    return true;
  return std::ranges::any_of(index.types(), [this](NameId type) {
    const structure::KernelRole role = structure::class_of(index.catalog->ops[type]).role;
    return role == structure::KernelRole::backward || role == structure::KernelRole::optimizer;
  });
}

std::string kernel_text(std::string_view type, std::string_view input_shapes) {
  constexpr std::size_t most_tensors = 2;
  constexpr std::size_t longest_type = 60;
  std::vector<std::string> parts{valid_utf8(type)};
  if (std::string& name = parts.front(); name.size() > longest_type) {
    std::size_t end = longest_type;
    while (continues_character(name[end])) --end;
    name.erase(end).append("…");
  }
  for (const auto tensor : std::views::split(input_shapes, ';')) {
    if (tensor.empty() || parts.size() > most_tensors) continue;
    parts.push_back(
        fmt::format("[{}]", boost::replace_all_copy(std::string(tensor.begin(), tensor.end()), ",", ", ")));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string host_place_text(std::string_view call, std::string_view source) {
  // A step's own span only says that the host was in no op. A Python function may be its own source line.
  if (call == "ProfilerStep" || (!source.empty() && call.ends_with(source))) call = {};
  if (source.empty()) return call.empty() ? "" : "in " + kernel_text(call);
  return call.empty() ? fmt::format("at {}", source) : fmt::format("in {}, at {}", kernel_text(call), source);
}

}  // namespace ada
