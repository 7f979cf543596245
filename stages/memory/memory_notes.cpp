#include "stages/memory/memory_notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.hpp"

namespace ada {

Finding memory_finding(const MemoryPeak& peak, const StepIndex& steps) {
  std::string text = fmt::format("memory peaks at {}", bytes_text(peak.at.allocated));
  if (peak.at.reserved > 0) text += fmt::format(" of {} reserved", bytes_text(peak.at.reserved));
  const StepNumber step = steps.at(peak.at.time);
  if (step != no_step) text += fmt::format(" in step {}", step);
  const auto named =
      std::ranges::find_if(peak.alive, [](const MemoryPeak::Holder& holder) { return !holder.op.empty(); });
  if (named != peak.alive.end())
    text += fmt::format("; of the profile's ops, {} holds the most of it, {}", named->op,
                        bytes_text(named->bytes));
  return {"memory_peak", text, static_cast<double>(peak.at.allocated)};
}

std::vector<Table> memory_tables(const MemoryPeak& peak) {
  using enum Table::Unit;
  Table table{.key = "memory_peak",
              .title = fmt::format("Alive at the memory peak of {}", bytes_text(peak.at.allocated)),
              .columns = {{"op", "allocated by", text},
                          {"count", "count", count},
                          {"bytes", "size", bytes},
                          {"share", "share", share}}};
  std::int64_t rest = peak.at.allocated;
  for (const auto& [op, allocations, size] : peak.alive) {
    table.rows.push_back(
        {op.empty() ? "(no op recorded)" : op, allocations, size, fraction(size, peak.at.allocated)});
    rest -= std::min(rest, size);
  }
  if (rest > 0)
    table.rows.push_back(
        {"(not in the profile, as when allocated before it)", {}, rest, fraction(rest, peak.at.allocated)});
  std::ranges::stable_sort(table.rows, std::greater<>(),
                           [](const Table::Cells& row) { return std::get<std::int64_t>(row[2]); });
  return {table};
}

}  // namespace ada
