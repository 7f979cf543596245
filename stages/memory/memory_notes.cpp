#include "stages/memory/memory_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>

#include "core/text/text.hpp"

namespace ada {
namespace {

std::string allocating_op(const std::string& op) { return op.empty() ? "(no op recorded)" : op; }

std::string process_sentence(const MemoryPeak& peak) {
  // A sample that is below the pool was taken before the pool grew, and is no peak.
  const bool knows_process = peak.process_bytes >= peak.at.reserved;
  const auto library = std::ranges::find_if(
      peak.owners, [](const MemoryPeak::Owner& owner) { return owner.name != framework_owner; });
  if (library == peak.owners.end())
    return knows_process ? fmt::format("The whole process holds {}.", bytes_text(*peak.process_bytes))
                         : "Memory outside the pool is not known.";
  if (!knows_process)
    return fmt::format("Outside the pool, {} has {}.", library->name, bytes_text(library->bytes));
  return fmt::format("The whole process holds {}, of which {} has {}.", bytes_text(*peak.process_bytes),
                     library->name, bytes_text(library->bytes));
}

Table memory_by_op_table(const MemoryPeak& peak) {
  using enum Table::Unit;
  Table table{.key = "memory_peak",
              .title = fmt::format("Tensors at the memory peak of {}, by op", bytes_text(peak.at.allocated)),
              .columns = {{"op", "allocated by", text},
                          {"count", "count", count},
                          {"bytes", "size", bytes},
                          {"share", "share", share}}};
  std::int64_t rest = peak.at.allocated;
  for (const auto& [op, allocations, size] : peak.alive) {
    table.rows.push_back({allocating_op(op), allocations, size, fraction(size, peak.at.allocated)});
    rest -= std::min(rest, size);
  }
  if (rest > 0)
    table.rows.push_back(
        {"(not in the profile, as when allocated before it)", {}, rest, fraction(rest, peak.at.allocated)});
  std::ranges::stable_sort(table.rows, std::greater<>(),
                           [](const Table::Cells& row) { return std::get<std::int64_t>(row[2]); });
  return table;
}

Table largest_tensors_table(const MemoryPeak& peak) {
  using enum Table::Unit;
  Table table{.key = "memory_tensors",
              .title = "Largest recorded tensors at the memory peak",
              .columns = {{"op", "allocated by", text},
                          {"bytes", "size", bytes},
                          {"share", "share", share},
                          {"lifetime_us", "lifetime", time}}};
  for (const auto& [op, size, lifetime] : peak.largest_tensors)
    table.rows.push_back({allocating_op(op), size, fraction(size, peak.at.allocated),
                          lifetime ? Table::Cell(*lifetime) : Table::Cell()});
  return table;
}

Table memory_owners_table(const MemoryPeak& peak) {
  using enum Table::Unit;
  Table table{.key = "memory_owners",
              .title = "Device memory of the process, by owner",
              .columns = {{"owner", "owner", text}, {"bytes", "size", bytes}}};
  std::int64_t rest = peak.process_bytes.value_or(0);
  for (const auto& [name, size] : peak.owners) {
    table.rows.push_back({name, size});
    rest -= std::min(rest, size);
  }
  if (rest > 0) table.rows.push_back({"other", rest});
  return table;
}

}  // namespace

Finding memory_finding(const MemoryPeak& peak, const StepIndex& steps) {
  std::string text = fmt::format("Tensor memory peaks at {}", bytes_text(peak.at.allocated));
  if (const StepNumber step = steps.at(peak.at.time); step != no_step)
    text += fmt::format(" in step {}", step);
  if (peak.at.reserved > 0) text += fmt::format(", in an allocator pool of {}", bytes_text(peak.at.reserved));
  text += ". ";
  if (!peak.largest_tensors.empty()) {
    const MemoryPeak::Tensor& largest = peak.largest_tensors.front();
    text += fmt::format("The largest recorded tensor has {}{}{}. ", bytes_text(largest.bytes),
                        largest.op.empty() ? "" : ", from ", largest.op);
  }
  text += process_sentence(peak);
  text += peak.capacity ? fmt::format(" The card has {}.", bytes_text(*peak.capacity))
                        : " The card's capacity is not known.";
  return {"memory_peak", text, static_cast<double>(peak.at.allocated)};
}

std::vector<Table> memory_tables(const MemoryPeak& peak) {
  return {memory_by_op_table(peak), largest_tensors_table(peak), memory_owners_table(peak)};
}

}  // namespace ada
